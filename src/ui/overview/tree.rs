//! The tree of containers, down to each module. Only open branches are drawn.

use std::rc::Rc;

use itertools::Itertools;
use yew::prelude::*;

use crate::answers::catalog::{Catalog, Node, Subset};
use crate::text::{byte_size, counted, listed};
use crate::ui::route::{self, Route, use_navigator};
use crate::ui::state::{DocumentProps, OpenDocument, Ptr};
use crate::ui::table_links::count_link;
use crate::ui::widgets::use_paging;

/// The route's key for the branches that the user has opened or closed.
const TOGGLED: &str = "tree";
const CHILDREN_AT_ONCE: usize = 50;
/// A branch with no more modules than this starts open, as does an only child.
const OPEN_UP_TO: usize = 24;

#[component]
pub fn ContainerTree(DocumentProps { open }: &DocumentProps) -> Html {
    let root = use_memo(open.clone(), |open| {
        let session = open.session();
        let size = session.logs.input_size().unwrap_or(open.input.size());
        session.catalog.tree(&open.input.name, size).map(Ptr::new)
    });
    html! {
        if let Some(root) = (*root).clone() {
            <section class="block">
                <h3>{"Inside"}</h3>
                <ul class="tree">
                    <Branch open={open.clone()} node={root} starts_open=true />
                </ul>
            </section>
        }
    }
}

#[derive(Properties, PartialEq)]
struct BranchProps {
    open: OpenDocument,
    node: Ptr<Node>,
    starts_open: bool,
}

/// Which branches are open is kept in the route, so that Back finds them so.
#[component]
fn Branch(props: &BranchProps) -> Html {
    let BranchProps {
        open,
        node,
        starts_open,
    } = props;
    let navigator = use_navigator();
    let session = open.session();
    let catalog = &session.catalog;
    let toggled: Vec<_> = navigator.get(TOGGLED).split_terminator(',').collect();
    let is_toggled = |node: &Node| toggled.contains(&node.subset.key(catalog).as_str());
    let is_open = *starts_open != is_toggled(node);
    let last_toggled = toggled
        .iter()
        .filter_map(|key| node.child_with(Subset::from_key(key, catalog)?))
        .max();
    let page = CHILDREN_AT_ONCE.max(last_toggled.map_or(0, |index| index + 1));
    let (shown, more) = use_paging(node.children.len(), page);
    let onclick = {
        let navigator = navigator.clone();
        let toggled = with_toggled(&toggled, &node.subset.key(catalog));
        move |_| navigator.amend(&[(TOGGLED, &toggled)])
    };
    let mut table = navigator.table_of(catalog, &[node.subset]);
    if let Some(module) = node.module {
        table = table.with(&[(route::MODULE, &catalog.modules()[module].key())]);
    }
    let label = node
        .module
        .and_then(|module| catalog.modules()[module].module.label.as_ref());
    let child = |child: &Rc<Node>| {
        let starts_open = node.children.len() == 1 || node.modules <= OPEN_UP_TO;
        html! { <Branch open={open.clone()} node={Ptr(child.clone())} {starts_open} /> }
    };
    html! {
        <li>
            <div class="node">
                <span class="code">
                    if node.children.is_empty() {
                        <span class="twisty" />
                    } else {
                        <button
                            class="twisty"
                            aria-expanded={is_open.to_string()}
                            aria-label={node.step.name.clone()}
                            {onclick}
                        />
                    }
                    <a href={table.href()}>{&node.step.name}</a>
                    if let Some(label) = label {
                        {" "}{label}
                    }
                </span>
                {contents_and_size(catalog, node, &table)}
            </div>
            if is_open && !node.children.is_empty() {
                <ul>{for node.children[..shown].iter().map(child)}</ul>
                {more}
            }
        </li>
    }
}

/// The list with this key added or, if it was there, taken out.
fn with_toggled(keys: &[&str], key: &str) -> String {
    let others = keys.iter().filter(|&&other| other != key);
    others
        .chain((!keys.contains(&key)).then_some(&key))
        .join(",")
}

fn contents_and_size(catalog: &Catalog, node: &Node, table: &Route) -> Html {
    let step = &node.step;
    let packing = step.compression.as_ref().map(|codec| {
        let unpacked = step.unpacked_size.map_or("?".into(), byte_size);
        format!("{codec}, from {unpacked}")
    });
    let extent = format!("{} at {:#x}", counted(step.size, "byte"), step.offset);
    html! {
        <>
            <span class="quiet">{contents(catalog, node)}</span>
            <span class="kernel-count">
                {count_link(counted(node.kernels as u64, "kernel"), table)}
            </span>
            <span class="quiet">{packing}</span>
            <span class="number" title={extent}>{byte_size(step.size)}</span>
        </>
    }
}

/// A module's format and target, or a container's modules and their targets.
fn contents(catalog: &Catalog, node: &Node) -> String {
    let Some(index) = node.module else {
        let modules = counted(node.modules as u64, "module");
        return match node.targets.as_slice() {
            [] => modules,
            [first, _, .., last] => format!("{modules}, {first} to {last}"),
            few => format!("{modules}, {}", listed(few)),
        };
    };
    let module = &catalog.modules()[index].module;
    let format = module.format_with_version();
    match &module.target {
        Some(target) if target.as_str() != node.step.name => format!("{format} for {target}"),
        _ => format,
    }
}
