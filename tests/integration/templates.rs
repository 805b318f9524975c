//! Names by template, and the promise that every count equals the table that it links to.

use std::path::Path;

use itertools::Itertools;
use kernscope::answers::catalog::{Breakdown, Catalog, FindingTally, Node, Subset};
use kernscope::answers::filter::Filter;
use kernscope::answers::naming::{Sibling, TemplateName, labels, version_free_hash};
use kernscope::format::ReadOptions;
use kernscope::native::Opened;

use crate::support::{corpus, kernscope};

fn arguments_of(names: &[&str]) -> Vec<String> {
    let sibling = |&name| Sibling {
        name,
        circumstances: Vec::new(),
    };
    let labels = labels(
        &TemplateName::of(names[0]),
        names.iter().map(sibling).collect(),
    );
    let text = |label: kernscope::answers::naming::Label| label.arguments + &label.place;
    labels.into_iter().map(text).collect()
}

#[test]
fn a_template_is_its_function_in_a_namespace_without_versions() {
    let cases = [
        (
            "at::native::(anonymous namespace)::apply<a::b<int> >",
            "at::native::apply<…>",
        ),
        (
            "cub::CUB_200700_500_520_NS::detail::scan<int>",
            "cub::detail::scan<…>",
        ),
        (
            "cub::_V_300500_SM_750::detail::scan<long>",
            "cub::detail::scan<…>",
        ),
        ("cute::SM100::gemm<int>", "cute::SM100::gemm<…>"),
        (
            "run(a::queue&)::{lambda(a::handler&)#1}::operator()(a::handler&) const::Fill",
            "run::Fill<…>",
        ),
        ("run(int)::{lambda(item<1>)#2}", "run<…>"),
        (
            "cutlass::device_kernel<flash::enable_sm90_or_later<flash::Fwd<a<1, 2>, 3> > >",
            "flash::Fwd<…>",
        ),
        (
            "cutlass::Kernel2<cutlass_80_simt_sgemm_nn>",
            "cutlass_80_simt_*",
        ),
        ("cutlass::Kernel<a<1>, b>", "cutlass::Kernel<…>"),
        ("other::Kernel<c10::Half>", "other::Kernel<…>"),
        ("sm90_xmma_gemm_f16f16_tn_n", "sm90_xmma_gemm_*"),
        ("copy_the_rows_that_changed", "copy_the_rows_that_changed"),
        ("add_bias", "add_bias"),
    ];
    for (name, template) in cases {
        assert_eq!(TemplateName::of(name).to_string(), template);
    }
    let hash = version_free_hash;
    assert_eq!(
        hash("a::CUB_300102_SM_750::k<int>"),
        hash("a::_V_300500_SM_750::k<int>")
    );
    assert_ne!(hash("a::SM80::k<int>"), hash("a::SM90::k<int>"));
}

#[test]
fn an_instance_shows_only_what_differs_from_its_siblings() {
    let tiles = [
        "ns::fwd<ns::Traits<128, 64, 4, ns::half>, true, false>",
        "ns::fwd<ns::Traits<128, 32, 4, ns::half>, true, false>",
        "ns::fwd<ns::Traits<128, 64, 4, ns::bf16>, false, false>",
    ];
    assert_eq!(
        arguments_of(&tiles),
        ["‹64, half, true›", "‹32, half, true›", "‹64, bf16, false›"]
    );

    let functors = [
        "map<4, a::Add<float>, a::Add<float> const&>",
        "map<4, a::Add<int>, a::Add<int> const&>",
        "map<4, a::Neg, a::Neg const&>",
    ];
    assert_eq!(arguments_of(&functors)[..2], ["‹Add<float>›", "‹Add<int>›"]);

    let lambdas = [
        "map<4, exp(int)::{lambda()#1}::operator()() const::{lambda(float)#1}>",
        "map<4, exp(int)::{lambda()#2}::operator()() const::{lambda(double)#1}>",
    ];
    assert_eq!(arguments_of(&lambdas), ["‹float›", "‹double›"]);
    assert_eq!(
        arguments_of(&["scale<float>", "scale<double>"]),
        ["<float>", "<double>"]
    );
    assert_eq!(arguments_of(&["fill", "fill"]), ["1 of 2", "2 of 2"]);
}

fn random_type(random: &mut fastrand::Rng, depth: usize) -> String {
    const LEAVES: [&str; 7] = [
        "int",
        "a::é",
        "b::é",
        "128",
        "x>y",
        "f()::{lambda()#1}",
        "char*",
    ];
    const HEADS: [&str; 3] = [
        "a::a_rather_long_name_one_for_a_policy",
        "a::a_rather_long_name_two_for_a_policy",
        "t",
    ];
    if depth == 0 || random.bool() {
        return LEAVES[random.usize(..LEAVES.len())].into();
    }
    let head = HEADS[random.usize(..HEADS.len())];
    let arguments = (0..random.usize(..4)).map(|_| random_type(random, depth - 1));
    format!("{head}<{}>", arguments.collect_vec().join(", "))
}

#[test]
fn no_two_siblings_read_the_same() {
    let mut random = fastrand::Rng::with_seed(20);
    for _ in 0..100 {
        let names = (0..40).map(|_| format!("k<{}>", random_type(&mut random, 3)));
        let names = names.collect_vec();
        let texts = arguments_of(&names.iter().map(String::as_str).collect_vec());
        assert!(texts.iter().all_unique(), "{names:#?} {texts:#?}");
    }
}

/// Each folder of the corpus as one input.
fn each_catalog(check: impl Fn(&Catalog, &Path)) {
    for folder in std::fs::read_dir(corpus("")).unwrap() {
        let folder = folder.unwrap().path();
        check(
            &Opened::new(&[&folder], ReadOptions::ROWS).session.catalog,
            &folder,
        );
    }
}

#[test]
fn any_two_rows_can_be_told_apart() {
    each_catalog(|catalog, folder| {
        let text =
            |group: &Vec<usize>| (catalog.template_of(group[0]), catalog.brief_name(group[0]));
        let repeated = catalog.fold().iter().map(text).duplicates().collect_vec();
        assert_eq!(repeated, [], "{folder:?}");
    });
}

/// How many kernels the table has after a link to this subset is followed.
fn linked_count(subset: Subset, catalog: &Catalog) -> usize {
    let reopened = Subset::from_key(&subset.key(catalog), catalog).unwrap();
    reopened.kernels(catalog, None).unwrap().len()
}

fn check_node(node: &Node, catalog: &Catalog) {
    assert_eq!(
        linked_count(node.subset, catalog),
        node.kernels,
        "{:?}",
        node.step
    );
    for child in &node.children {
        check_node(child, catalog);
    }
}

#[test]
fn every_bar_node_and_finding_states_the_count_of_its_table() {
    each_catalog(|catalog, folder| {
        for &breakdown in Breakdown::ALL {
            for line in catalog.size_lines(breakdown) {
                let linked = linked_count(line.subset, catalog) as u64;
                assert_eq!(linked, line.amount.kernels, "{folder:?} {line:?}");
            }
        }
        if let Some(root) = catalog.tree("", 0) {
            check_node(&root, catalog);
        }
        for tally in FindingTally::all(catalog, 1) {
            let filter = Filter::parse(&tally.finding.filter()).unwrap();
            let matches = catalog.matcher(&filter);
            let linked = (0..catalog.kernels().len()).filter(|&kernel| matches(kernel));
            assert_eq!(linked.count(), tally.count, "{folder:?} {tally:?}");
        }
    });
}

#[test]
fn the_filter_finds_a_declared_capability() {
    let folder = "spirv/vulkan";
    let report = kernscope(["--json", folder]).json();
    let declares = |module: &&serde_json::Value| {
        let capabilities = module["capabilities"].as_array().unwrap();
        capabilities.contains(&"Float16".into())
    };
    let modules = report["modules"]
        .as_array()
        .unwrap()
        .iter()
        .filter(declares);
    let count: usize = modules
        .map(|module| module["kernels"].as_array().unwrap().len())
        .sum();
    assert!(count > 0);
    kernscope([folder, "-f", "capability:float16"])
        .assert_prints(&[&format!("; {count} matching")]);
    kernscope([folder, "-f", "capability:Flaot16"]).assert_exits_saying(2, "The nearest: Float16");
}
