//! Generated structs in a user's program: strict, and beside others that were copied apart.

use kernscope::answers::block::Block;
use kernscope::export::host::Language;

use crate::compilers::{assert_compiles, assert_compiles_as_c, run, succeeds};
use crate::support::{corpus, detail, folder, kernscope, samples};

const LAYOUTS: &str = "spirv/vulkan/layouts.spv";
const MAT: &str = "layouts/mat.spv";
const LIBRARY: &str = "--crate-type lib";

fn pasted(language: Language, blocks: &[(&str, &str)]) -> String {
    let copy = |&(file, name): &(&str, &str)| {
        let copied = kernscope(["struct", "--lang", language.word(), file, name]);
        assert_eq!(copied.status, 0, "{}", copied.stderr);
        copied.stdout
    };
    blocks.iter().map(copy).collect()
}

#[test]
fn blocks_that_are_copied_apart_compile_together() {
    let blocks = [
        (LAYOUTS, "u140"),
        (LAYOUTS, "s430"),
        (LAYOUTS, "tight"),
        (MAT, "frame"),
        ("layouts/two.spv", "small"),
        ("layouts/two.spv", "large"),
        ("layouts/samples.spv", "Samples"),
    ];
    assert_compiles(|language| pasted(language, &blocks), LIBRARY);
    assert_compiles_as_c(&pasted(Language::C, &blocks).repeat(2));
}

#[test]
fn each_shaders_blocks_compile_together_as_the_page_copies_them() {
    let shaders = samples();
    let shaders = shaders
        .iter()
        .filter(|path| path.starts_with(corpus("spirv/vulkan")));
    let mut count = 0;
    for path in shaders {
        let module = detail(path, 0).module;
        let copy = |buffer| Language::C.snippet(&[Block::of_buffer_in(&module, buffer)]);
        let copies: String = module.constant_buffers.iter().map(copy).collect();
        let whole = kernscope(["struct".as_ref(), path.as_os_str()]).stdout;
        assert_compiles_as_c(&(copies + &whole));
        count += module.constant_buffers.len();
    }
    assert!(count > 30, "{count}");
}

#[test]
fn an_inner_name_serves_until_two_layouts_have_it() {
    // A vec3 and a float, by the shader's source.
    let usage = "static_assert(sizeof(Light) == 16, \"\");\n";
    assert_compiles_as_c(&(pasted(Language::C, &[(MAT, "frame")]) + usage));

    let both = pasted(Language::C, &[(MAT, "frame"), (LAYOUTS, "u140")]);
    let folder = folder(&[("both.c", (both + usage).into())]);
    let complaints = run(folder.path(), "cc -fsyntax-only both.c").stderr;
    assert!(String::from_utf8_lossy(&complaints).contains("Light_is_ambiguous"));
}

#[test]
fn a_run_time_array_is_reached_in_c_and_cpp() {
    let usage = "
        int main(void) {
            static uint64_t words[64];
            char *start = (char *)words;
            tail_buffer *buffer = (tail_buffer *)words;
            Samples_buffer *samples = (Samples_buffer *)words;
        #ifdef __cplusplus
            char *second = (char *)&buffer->items()[1];
        #else
            char *second = (char *)&buffer->items[1];
        #endif
            return second != start + 16 + 32 || (char *)(samples->values + 3) != start + 12;
        }
    ";
    let blocks = [
        ("layouts/tail.spv", "tail"),
        ("layouts/samples.spv", "Samples"),
    ];
    let source = pasted(Language::C, &blocks) + usage.trim_end_matches(' ');
    assert_compiles_as_c(&source);
    let folder = folder(&[("use.c", source.into())]);
    for compiler in ["cc", "c++ -x c++"] {
        succeeds(folder.path(), &format!("{compiler} use.c -o use"));
        succeeds(folder.path(), "env ./use");
    }
}

#[test]
fn strides_ranges_and_run_time_arrays_pass_the_struct_check() {
    let cases = [
        ("layouts/lamps.spv", "Lamp_std430", "Lamp_std430_buffer"),
        ("layouts/fade.spv", "p", "p_buffer"),
        ("layouts/samples.spv", "Samples", "Samples_buffer"),
        ("layouts/tail.spv", "tail", "tail_buffer"),
        (MAT, "frame", "frame_buffer"),
    ];
    for (file, name, own) in cases {
        let folder = folder(&[("own.c", pasted(Language::C, &[(file, name)]).into())]);
        let object = folder.path().join("own.o");
        for compiler in ["cc", "c++ -x c++"] {
            let line = format!("{compiler} -g -fno-eliminate-unused-debug-types -c own.c");
            succeeds(folder.path(), &line);
            let check = kernscope(["check-struct", file, name, object.to_str().unwrap()]);
            check.assert_prints(&[&format!("{own} matches")]);
            assert_eq!(check.status, 0, "{}", check.stdout);
        }
    }
}
