//! Reading code: what the expected files under `code/` cannot say.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use kernscope::arch::gpu::Vendor;
use kernscope::arch::matrix::{Cell, Matrix};
use kernscope::arch::rows::{NvidiaRow, is_asked_for, is_tensor_row};
use kernscope::format::ReadOptions;
use kernscope::model::{ByteUse, Code, Format, Kernel, Module, Reads};
use kernscope::native::Opened;
use kernscope::session::jobs::ReadDetail;
use serde::Deserialize;

use crate::support::{corpus, kernscope, patched, read, samples, temporary_file};

fn modules(file: &Path) -> Vec<Module> {
    let report = kernscope([Path::new("--json"), Path::new("--code"), file]).json();
    serde_json::from_value(report["modules"].clone()).unwrap()
}

fn kernel_in(bytes: &[u8], name: &str) -> Kernel {
    let mut kernels = modules(temporary_file(bytes).path()).remove(0).kernels;
    kernels.retain(|kernel| kernel.name == name);
    kernels.remove(0)
}

fn code_in(file: &str, name: &str) -> Code {
    *kernel_in(&read(file), name).code.unwrap()
}

fn binaries_in(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap();
    let files = entries.map(|entry| entry.unwrap().path());
    let files: Vec<_> = files.filter(|path| path.is_file()).collect();
    assert!(files.len() > 5);
    files
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
enum Owner {
    Argument(usize),
    Variable(String),
}

/// What the code reads of the space that holds `owner`, and where `owner` starts in that space.
fn reads_around(module: &Module, kernel: &Kernel, owner: &Owner) -> Option<(Reads, u64)> {
    let code = kernel.code.as_ref().unwrap();
    match (owner, &kernel.payload) {
        (&Owner::Argument(index), None) => Some((code.arg_reads[index].clone(), 0)),
        (&Owner::Argument(index), Some(payload)) => {
            let slot = payload.slots.iter().find(|slot| slot.arg == Some(index));
            Some((code.payload.clone().unwrap(), slot.unwrap().offset))
        }
        (Owner::Variable(name), _) => module.constant_buffers.iter().find_map(|buffer| {
            let mut members = buffer.members.iter();
            let member = members.find(|member| member.name.as_ref() == Some(name));
            let whole = (buffer.name.as_ref() == Some(name)).then_some(0);
            let start = whole.or(member.map(|member| member.offset))?;
            Some((code.reads_of_buffer(buffer)?, start))
        }),
    }
}

/// `KERNSCOPE_RANDOM` names a larger folder that `code/random/src/build.sh` has made.
#[test]
fn no_byte_that_a_random_kernel_uses_is_called_unread() {
    let folder = std::env::var_os("KERNSCOPE_RANDOM").map_or(corpus("code/random"), PathBuf::from);
    let used = std::fs::read(folder.join("src/used.json")).unwrap();
    let used: HashMap<String, Vec<(Owner, u64, u64)>> = serde_json::from_slice(&used).unwrap();
    for file in binaries_in(&folder) {
        let module = modules(&file).remove(0);
        let mut exact_uses = 0;
        for kernel in &module.kernels {
            for (owner, offset, size) in &used[&kernel.name] {
                let Some((reads, start)) = reads_around(&module, kernel, owner) else {
                    let follows_no_variables = module.format == Format::AmdHsa
                        || kernel.name != "main" && module.format == Format::Spirv;
                    assert!(follows_no_variables, "{file:?}: {owner:?}");
                    continue;
                };
                for byte in start + offset..start + offset + size {
                    let found = reads.use_of(byte..byte + 1);
                    assert_ne!(
                        found,
                        ByteUse::NeverRead,
                        "{file:?}: {} {owner:?} {offset}",
                        kernel.name
                    );
                }
                exact_uses += usize::from(!reads.reads_more);
            }
        }
        // Saying "may be read" of everything would pass too. Only unoptimised code may come to that.
        let name = file.file_name().unwrap().to_string_lossy();
        let is_optimised = !name.contains("O0") && !name.contains("debug");
        assert!(exact_uses >= 10 || !is_optimised, "{name}: {exact_uses}");
    }
}

#[test]
fn stubs_are_the_kernels_that_their_source_names_so() {
    for file in binaries_in(&corpus("code/stubs")) {
        let kernels = modules(&file).remove(0).kernels;
        assert!(kernels.len() >= 8);
        for kernel in kernels {
            let is_stub = kernel.code.unwrap().stub;
            assert_eq!(
                is_stub,
                kernel.name.starts_with("stub_"),
                "{file:?}: {}",
                kernel.name
            );
        }
    }
}

#[test]
fn direct_calls_are_followed_and_others_make_the_counts_lower_bounds() {
    // In each source, only the function that the kernel calls multiplies doubles.
    for file in ["calls-sm_90.cubin", "calls-sm_90-unlinked.cubin"] {
        let code = code_in(&format!("code/nvidia/{file}"), "calls");
        assert_eq!(code.uses.unwrap()["fp64_arithmetic"], 1, "{file}");
        assert_eq!(code.partial, None, "{file}");
    }
    assert_eq!(
        code_in("code/amd/calls-gfx908.hsaco", "harmless_call").partial,
        None
    );
    for file in [
        "stubs-gfx906.hsaco",
        "stubs-gfx1201.hsaco",
        "stubs-sm_80.ptx",
        "stubs-sm_90-unlinked.cubin",
    ] {
        let file = format!("code/stubs/{file}");
        let partial = code_in(&file, "works_through_pointer").partial.unwrap();
        assert!(partial.contains("through a pointer"), "{file}: {partial}");
        assert_eq!(code_in(&file, "works_in_callee").partial, None, "{file}");
    }
}

#[test]
fn an_unknown_instruction_leaves_nothing_called_unread() {
    // These are the first bytes of SASS's `EXIT`, and of an opcode that no listing has shown.
    let cubin = read("code/nvidia/mma-sm_70.cubin");
    let cubin = patched(cubin, b"\x4d\x79\0\0\0\0\0\0", b"\xff\x7f\0\0\0\0\0\0");
    let code = kernel_in(&cubin, "quad_pairs").code.unwrap();
    assert!(code.partial.unwrap().contains("0xfff"));
    assert!(code.payload.unwrap().reads_more && !code.stub);

    // The same for AMD's `s_endpgm`. Without its length, nothing after it can be decoded.
    let object = read("code/amd/spills-gfx1010.hsaco");
    let object = temporary_file(patched(object, b"\0\0\x81\xbf", b"\0\0\xff\xbf"));
    let kernel = modules(object.path()).remove(0).kernels.remove(0);
    assert_eq!(kernel.code, None);
    assert!(kernel.code_unread.unwrap().contains("0xbfff0000"));
}

#[test]
fn a_ptx_register_stands_for_a_parameter_only_if_it_is_written_once() {
    let reads = |body: &str| {
        let ptx = format!(".version 8.0\n.target sm_80\n.entry k(.param .b8 p[64]) {{ {body} }}");
        let payload = kernel_in(ptx.as_bytes(), "k")
            .code
            .unwrap()
            .payload
            .unwrap();
        (payload.reads, payload.reads_more)
    };
    let chain = "mov.b64 a, p; add.s64 b, a, 24; ld.param.v2.u32 {r, s}, [b+-8];";
    assert_eq!(reads(chain), (vec![[16, 8]], false));
    let stays_vague = [
        "mov.b64 a, p; L: ld.param.u32 r, [a]; add.s64 a, a, 4; bra L;",
        "bra M; L: ld.param.u32 r, [a+8]; ret; M: mov.b64 a, p; bra L;",
        "mov.b64 a, 0; @q mov.b64 a, p; ld.param.u32 r, [a];",
        "mov.b64 a, p; cvta.param.u64 b, a; ld.u32 r, [b];",
        "mov.b64 a, p; add.s64 b, a, c; ld.param.u32 r, [b];",
        "mov.b64 {a, b}, p;",
    ];
    for body in stays_vague {
        assert_eq!(reads(body), (vec![], true), "{body}");
    }
}

#[test]
fn every_kernel_has_code_or_a_reason_and_uses_only_rows_that_its_target_has() {
    let mut reasons = Vec::new();
    for module in modules(&corpus("")) {
        for kernel in &module.kernels {
            assert_ne!(
                kernel.code.is_some(),
                kernel.code_unread.is_some(),
                "{:?}",
                module.path
            );
            reasons.extend(kernel.code_unread.clone());
            let Some(code) = &kernel.code else { continue };
            for reads in code.payload.iter().chain(&code.arg_reads) {
                assert_eq!(reads.reads_more, reads.reads_more_reason.is_some());
            }
            for row in code.uses.iter().flat_map(|uses| uses.keys()) {
                let matrix = Matrix::of(module.vendor().unwrap());
                assert!(
                    matrix.capabilities.iter().any(|own| own.name == row),
                    "{row}"
                );
                let target = module.target.as_ref().unwrap();
                let cell = matrix.cell(target.as_str().split(':').next().unwrap(), row);
                // These files hold all that an assembler takes, which is more than the GPU has.
                let is_compiled = kernel.name != "every_opcode";
                assert!(
                    cell != Cell::Flag(false) || !is_compiled,
                    "{:?}: {row}",
                    module.path
                );
            }
        }
    }
    for words in ["Intel's", "PAL", "AMDIL", "sm_70", "gfx8", "version 3"] {
        assert!(
            reasons.iter().any(|reason| reason.contains(words)),
            "{words}"
        );
    }
}

#[test]
fn a_detail_and_a_reopened_report_have_the_code_of_the_report() {
    let mut files = samples();
    files.retain(|file| file.starts_with(corpus("code")));
    for file in files {
        let printed = kernscope([Path::new("--json"), Path::new("--code"), &file]).stdout;
        let report = temporary_file(&printed);
        let kernels = modules(&file).remove(0).kernels;
        assert_eq!(modules(report.path())[0].kernels, kernels, "{file:?}");
        for input in [&file, report.path()] {
            let opened = Opened::new(&[input], ReadOptions::ROWS);
            let module = opened.session.address(0).unwrap();
            let kernel = kernels.len() - 1;
            let detail = opened.ask(&ReadDetail { module, kernel }).unwrap();
            assert_eq!(
                detail.kernel.unwrap().code,
                kernels[kernel].code,
                "{file:?}"
            );
        }
    }
}

#[test]
fn code_is_read_only_on_request() {
    let plain = kernscope(["--json", "code/nvidia/spills-sm_75.cubin"]);
    assert!(!plain.stdout.contains("\"code\"") && !plain.stdout.contains("code_unread"));
    plain.assert_prints(&["spill_store_bytes"]);
    let reason = kernel_in(plain.stdout.as_bytes(), "spills")
        .code_unread
        .unwrap();
    assert!(reason.contains("--code"), "{reason}");
}

#[test]
fn a_cubin_that_does_not_record_spills_has_no_count_of_them() {
    let old = modules(&corpus("nvidia/spaces-sm_35-cuda118.cubin")).remove(0);
    assert_eq!(old.kernels[0].resources.spill_store_bytes, None);
}

#[test]
fn the_tensor_rows_are_the_multiplies_among_each_vendors_matrix_units() {
    let no_multiplies = ["ldmatrix", "stmatrix", "tcgen05"];
    for vendor in [Vendor::Amd, Vendor::Nvidia, Vendor::Intel] {
        let rows = &Matrix::of(vendor).capabilities;
        for row in rows.iter().filter(|row| !row.name.contains("BlockScaling")) {
            let is_multiply = row.group == rows[0].group && !no_multiplies.contains(&row.name);
            assert_eq!(is_tensor_row(row.name), is_multiply, "{}", row.name);
            assert!(is_asked_for(row.name) || !is_multiply);
        }
    }
    for row in NvidiaRow::ALL {
        assert_ne!(
            Matrix::of(Vendor::Nvidia).cell("sm_90", row.word()),
            Cell::Unknown
        );
    }
    assert!(!is_asked_for("v_fmac_f32") && is_asked_for("bulk_copy"));
}
