//! Runs every feature on arbitrary bytes. Any panic is a bug.
//!
//! The fuzz targets and the mutation test share this file.

use std::cell::RefCell;
use std::convert::Infallible;
use std::io::sink;
use std::sync::LazyLock;

use futures::executor::block_on;
use kernscope::answers::block::Block;
use kernscope::answers::catalog::FindingTally;
use kernscope::answers::catalog::requirements::requirements;
use kernscope::answers::catalog::runs_on::AllowedGaps;
use kernscope::answers::catalog::{Catalog, Sort, Table};
use kernscope::answers::compare::allow::AllowList;
use kernscope::answers::compare::{Builds, Sides};
use kernscope::answers::filter::Filter;
use kernscope::answers::findings;
use kernscope::answers::layout::{ByteMap, Place};
use kernscope::answers::occupancy::Demand;
use kernscope::answers::predict::{amdil, intel};
use kernscope::answers::struct_check::Question;
use kernscope::answers::user_names::Namer;
use kernscope::answers::values::Values;
use kernscope::arch::device::Device;
use kernscope::dump::{Dump, Reading};
use kernscope::export::link::SharedLayout;
use kernscope::export::runs_on::{Naming, RunsOnQuestion, RunsOnReport};
use kernscope::export::values::ValuesReport;
use kernscope::export::{self, Export, ExportKind, markdown, svg};
use kernscope::format::declarations::{Abi, SourceText};
use kernscope::format::host_types::HostTypes;
use kernscope::format::rewrite::Rewrite;
use kernscope::format::{ReadOptions, triton};
use kernscope::model::demangle::Demangled;
use kernscope::model::{Detail, Log};
use kernscope::session::driver::{self, Pass};
use kernscope::session::jobs::{
    ExtractModules, FindBlocks, Job, ModuleTask, Query, ReadDetail, RewriteModule, Visit, Visited,
};
use kernscope::session::{InThread, Input, Session};
use kernscope::text::acts_on_display;

/// So that an input with many modules or kernels takes no longer than one with a few.
const MOST_VISITED: usize = 2;

/// What a file is compared with, and what typed text is applied to.
static BASELINE: LazyLock<Catalog> = LazyLock::new(|| {
    let sample = include_bytes!("../www/samples/libthree-bundles.so");
    Opened::new(sample).session.catalog
});

struct Opened {
    workers: InThread,
    input: Input,
    session: Session,
}

impl Opened {
    fn new(bytes: &[u8]) -> Self {
        let input = Input::of_file("input", bytes.len() as u64);
        let workers = InThread::new(Box::new(bytes.to_vec()));
        let session = RefCell::new(Session::new(
            std::slice::from_ref(&input),
            ReadOptions::OUTLINES.with_code(true),
        ));
        block_on(driver::open(&session, &workers, &|| ()));
        Self {
            workers,
            input,
            session: session.into_inner(),
        }
    }

    fn ask<Q: Query>(&self, query: &Q) -> Option<Q::Answer> {
        block_on(driver::ask(&self.workers, query)).ok()
    }

    fn export(&self, export: Export) -> Vec<u8> {
        let mut bytes = Vec::new();
        let pass = Pass::new(&self.session, export);
        block_on(pass.write(&self.workers, &mut bytes, |_, _| ())).unwrap();
        bytes
    }

    fn visit<T: ModuleTask>(&self, task: T, check: impl Fn(T::Output))
    where
        Visit<T>: Job<Reply = Visited<T::Output>>,
    {
        let pass = Pass::new(&self.session, task);
        let Ok(_) = block_on(pass.run(&self.workers, |visited, _| {
            check(visited.output);
            Ok::<_, Infallible>(())
        }));
    }

    fn rewritten(&self, rewrite: Rewrite) -> Option<Vec<u8>> {
        let module = self.session.address(0).ok()?;
        Some(self.ask(&RewriteModule { module, rewrite })?.into_vec())
    }
}

/// Opens a file, and visits every view and export. Gives how many modules it holds.
pub fn read(bytes: &[u8]) -> usize {
    let opened = Opened::new(bytes);
    let catalog = &opened.session.catalog;
    if catalog.modules().is_empty() {
        return 0;
    }
    run_exports(&opened);
    view_details(&opened);
    view_table(catalog, &Filter::default(), "-occupancy".parse().ok());
    let first = &catalog.modules()[0].module;
    let device = first
        .vendor()
        .and_then(|vendor| Device::of_module(first, vendor));
    view_capabilities(catalog, device);
    catalog.tree(&opened.input.name, opened.input.size());
    catalog.sizes();
    FindingTally::all(catalog, MOST_VISITED);
    compare(&BASELINE, catalog, None);
    compare(catalog, catalog, None);
    catalog.modules().len()
}

fn run_exports(opened: &Opened) {
    assert_printable(&opened.export(Export::new(ExportKind::Layouts)));
    let settings = intel::Settings {
        device: "bmg".into(),
        ..intel::Settings::default()
    };
    opened.export(Export {
        prediction: Some(settings),
        ..Export::new(ExportKind::Layouts)
    });
    opened.export(Export {
        code: true,
        ..Export::new(ExportKind::Json)
    });
    opened.visit(FindBlocks { name: None }, drop);
    let extract_all = ExtractModules {
        filter: Filter::default(),
    };
    opened.visit(extract_all, |files| {
        for file in files {
            assert!(!file.name.contains(['/', '\\']) && !file.name.starts_with('.'));
        }
    });
}

/// Views the last kernels of the first modules. A module without kernels is viewed once.
fn view_details(opened: &Opened) {
    let modules = opened.session.catalog.modules();
    for (index, entry) in modules.iter().enumerate().take(MOST_VISITED) {
        let kernel_count = entry.kernels.len().max(1);
        for kernel in (0..kernel_count).rev().take(MOST_VISITED) {
            let module = opened
                .session
                .address(index)
                .expect("every module has an address");
            if let Some(detail) = opened.ask(&ReadDetail { module, kernel }) {
                view_kernel(&detail);
            }
        }
    }
}

/// Applies each rewriter to the file's first module. Without `edit`, its own metadata is written
/// back.
pub fn rewrite(bytes: &[u8], edit: Option<&str>) {
    let opened = Opened::new(bytes);
    opened.rewritten(Rewrite::DataSections);
    if let Some(repaired) = opened.rewritten(Rewrite::Repair) {
        let again = Opened::new(&repaired).rewritten(Rewrite::Repair);
        assert!(
            again.is_none_or(|again| again == repaired),
            "a second repair changes the module"
        );
    }
    let own = opened
        .rewritten(Rewrite::ReadMetadata)
        .map(|json| String::from_utf8(json).expect("JSON is text"));
    let Some(json) = edit.map(Into::into).or(own) else {
        return;
    };
    if let Some(written) = opened.rewritten(Rewrite::SetMetadata(json)) {
        let read_back = Opened::new(&written).rewritten(Rewrite::ReadMetadata);
        assert!(read_back.is_some(), "written metadata cannot be read");
    }
}

/// Passes the bytes to every parser of typed or pasted text.
pub fn text(bytes: &[u8]) {
    static NOTHING: LazyLock<Catalog> = LazyLock::new(Catalog::default);
    let text = &*String::from_utf8_lossy(bytes);
    let catalog = &*BASELINE;
    if let Ok(filter) = Filter::parse(text) {
        catalog.check_filter(&filter).ok();
        view_table(catalog, &filter, text.parse().ok());
    }
    if let Ok(list) = AllowList::parse(bytes) {
        compare(catalog, &NOTHING, Some(list));
    }
    if let Ok(layout) = SharedLayout::from_link(text) {
        draw(&layout.title, &layout.map);
    }
    // Few mutations pass a link's checksum, so the bytes are also tried as its unpacked content.
    if let Ok(layout) = SharedLayout::from_bytes(bytes) {
        draw(&layout.title, &layout.map);
    }
    if let Ok(device) = Device::named(text) {
        view_capabilities(catalog, Some(device));
    }
    run_planners(text);
    kernscope::answers::occupancy::BlockSize::parse(text).ok();
    Place::parse(text);
    catalog.module_by_key(text);
    Demangled::of(text).as_ref().map(Demangled::parameters);
}

/// Reads the bytes as declarations, checks them against a kernel and a block that have no names, and
/// names those after them. Reads them as Triton's IR too.
pub fn declarations(bytes: &[u8]) {
    static STRIPPED: LazyLock<[Detail; 2]> = LazyLock::new(|| {
        let kernel = include_bytes!("../tests/corpus/layouts/apply.cubin");
        let shader = include_bytes!("../tests/corpus/declarations/scene-stripped.spv");
        [&kernel[..], &shader[..]].map(|bytes| {
            let opened = Opened::new(bytes);
            let module = opened.session.address(0).unwrap();
            opened.ask(&ReadDetail { module, kernel: 0 }).unwrap()
        })
    });
    triton::Metadata::parse("kernel.ttir", Ok(bytes.to_vec()));
    let abi = Abi::ALL[bytes.len() % Abi::ALL.len()];
    let Some(Ok(declarations)) = SourceText::decode(bytes, abi).map(|source| source.read()) else {
        return;
    };
    for detail in &*STRIPPED {
        let kernel = detail.kernel.as_ref().unwrap();
        let buffers = detail.module.constant_buffers.iter();
        let mut blocks = Block::of_kernel(kernel);
        blocks.extend(buffers.map(Block::of_buffer));
        let question = Question {
            blocks,
            part: None,
            host_struct: None,
        };
        question.answer(&HostTypes::of_text(&declarations)).ok();
        let named = Namer::new(&declarations, None).named_detail(detail);
        draw("", &ByteMap::of_arguments(&named.kernel.unwrap()));
        for buffer in &named.module.constant_buffers {
            draw("", &ByteMap::of_buffer(buffer));
        }
    }
}

/// Reads the bytes as a dump in every way, and lays it over arguments and blocks.
pub fn dump(bytes: &[u8]) {
    static MAPS: LazyLock<Vec<ByteMap>> = LazyLock::new(|| {
        let kernel = include_bytes!("../tests/corpus/dumps/launch/blend.hsaco");
        let shader = include_bytes!("../tests/corpus/dumps/launch/scene.spv");
        let mut maps = Vec::new();
        for opened in [Opened::new(kernel), Opened::new(shader)] {
            let query = opened.session.detail_query(0, None).unwrap();
            let Detail { module, kernel, .. } = opened.ask(&query).unwrap();
            maps.extend(kernel.iter().map(ByteMap::of_arguments));
            maps.extend(module.constant_buffers.iter().map(ByteMap::of_buffer));
        }
        maps
    });
    if let Ok(dump) = Dump::read(bytes, None) {
        for &reading in &dump.alternatives {
            Dump::read(bytes, Some(reading)).expect("an offered reading works");
        }
        let map = &MAPS[bytes.len() % MAPS.len()];
        let start = dump
            .bytes
            .len()
            .is_multiple_of(3)
            .then(|| dump.bytes[0].to_string());
        view_values(map, &dump, start.as_deref());
    }
    let reading = Reading::ALL[bytes.len() % Reading::ALL.len()];
    Dump::of_text(&String::from_utf8_lossy(bytes), Some(reading)).ok();
}

fn view_values(map: &ByteMap, dump: &Dump, start: Option<&str>) {
    let Ok(values) = Values::of(map, &dump.bytes, start) else {
        return;
    };
    for cell in map.cells.iter().take(64) {
        values.in_cell(map, cell, cell.offset..cell.end());
    }
    let report = ValuesReport {
        title: "",
        target: None,
        map,
        dump,
        values: &values,
    };
    let mut text = Vec::new();
    report.write_text(&mut text).unwrap();
    assert_printable(&text);
}

fn run_planners(text: &str) {
    if let Ok(request) = amdil::Request::parse_fields(|_| text, false) {
        for buffer in amdil::Plan::of(&request).buffers() {
            draw("", &ByteMap::of_buffer(&buffer));
        }
    }
    let settings = intel::Settings {
        device: "dg2".into(),
        ..intel::Settings::default()
    };
    for &class in intel::form::Class::ALL {
        if let Ok(signature) =
            intel::form::signature(&[intel::form::Row(class, text.into(), "a".into())])
        {
            settings
                .resolve(&signature)
                .and_then(|setup| intel::predict(&signature, &setup))
                .ok();
        }
    }
}

fn view_kernel(detail: &Detail) {
    let Detail {
        module,
        kernel,
        index,
    } = detail;
    let buffers = kernel
        .iter()
        .flat_map(|kernel| &kernel.constant_buffers)
        .chain(&module.constant_buffers);
    for buffer in buffers.take(2 * MOST_VISITED) {
        draw(&buffer.description(), &ByteMap::of_buffer(buffer));
    }
    findings::statements(module, kernel.as_ref().map(|kernel| (*index, kernel)));
    if let Some(kernel) = kernel {
        draw(&kernel.name, &ByteMap::of_arguments(kernel));
        intel::built::settings(module, kernel);
    }
    for list in amdil::List::ALL {
        list.text_for(module, kernel.as_ref());
    }
}

fn draw(title: &str, map: &ByteMap) {
    assert!(map.is_consistent());
    assert_printable(svg::layout(title, map).as_bytes());
    assert_printable(markdown::layout(title, map).as_bytes());
    if let Some(cell) = map.cells.last() {
        map.look_up(&cell.offset.to_string()).ok();
        map.look_up(&cell.label).ok();
    }
    let dump = Dump {
        bytes: (0..=u8::MAX).collect(),
        ..Dump::default()
    };
    view_values(map, &dump, None);
}

fn view_table(catalog: &Catalog, filter: &Filter, sort: Option<Sort>) {
    let table = Table::new(catalog, catalog.fold(), catalog.matcher(filter), sort);
    for kernel in table.kernels() {
        catalog.brief_name(kernel);
    }
    let mut text = markdown::kernels("input", catalog, &table).into_bytes();
    export::table::write(catalog, &table, Some(80), &mut text).unwrap();
    export::csv::write(catalog, &table, &mut text).unwrap();
    assert_printable(&text);
}

fn view_capabilities(catalog: &Catalog, device: Option<Device>) {
    catalog.coverage();
    requirements(catalog);
    if let Some(device) = device {
        let question = RunsOnQuestion {
            gpu: device.into(),
            allow_list: Some(AllowedGaps::default()),
            input_name: "",
            naming: Naming::LargestTemplates,
        };
        let log = Log::default();
        let report = RunsOnReport::new(catalog, &log, question);
        let mut text = Vec::new();
        report.write_text(&mut text).unwrap();
        assert_printable(&text);
        report.json();
    }
    for (index, kernel) in catalog.kernels().iter().enumerate().take(MOST_VISITED) {
        if let Some(demand) = Demand::of(&catalog.module_of(index).module, &kernel.row) {
            demand.verdict(demand.usual_launch());
            demand.next_step(demand.usual_launch());
        }
    }
}

fn compare(old: &Catalog, new: &Catalog, allow_list: Option<AllowList>) {
    let builds = Builds { old, new };
    let mut comparison = builds.compare();
    if let Some(list) = allow_list {
        list.apply(builds, &mut comparison);
    }
    let report = export::comparison::ComparisonReport {
        builds,
        names: ["old", "new"],
        comparison: &comparison,
        lists_all: false,
    };
    report.write(&mut sink()).unwrap();
    report.json(&Sides::default());
    let markdown = report.as_markdown();
    assert_printable(markdown.as_bytes());
}

#[track_caller]
fn assert_printable(output: &[u8]) {
    let text = str::from_utf8(output).expect("output is UTF-8");
    let unprintable_line = text.split('\n').find(|line| line.contains(acts_on_display));
    assert_eq!(unprintable_line, None);
}
