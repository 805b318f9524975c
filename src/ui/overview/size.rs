//! Where the bytes go, as bars that lead to the kernel table.

use std::sync::Arc;

use yew::prelude::*;

use crate::answers::catalog::{Catalog, CodeBytes, ModuleBytes, Sizes};
use crate::model::path_text;
use crate::text::{byte_size, counted, grouped};
use crate::ui::route::{self, KernelLocation, Route, use_navigator};
use crate::ui::state::{DocumentProps, OpenDocument, Ptr};
use crate::ui::widgets::{number_cell, titled_table, use_paging};

/// The route's key for the chosen breakdown.
const SIZE: &str = "size";

const ROWS_AT_ONCE: usize = 12;

/// What one row of the table stands for.
#[derive(Clone, Copy, PartialEq)]
enum Breakdown {
    Target,
    Module,
    Template,
    Kernel,
    Duplicates,
}

impl Breakdown {
    const ALL: [Self; 5] = [
        Self::Target,
        Self::Module,
        Self::Template,
        Self::Kernel,
        Self::Duplicates,
    ];

    /// Names it in the route.
    fn key(self) -> &'static str {
        match self {
            Self::Target => "target",
            Self::Module => "module",
            Self::Template => "template",
            Self::Kernel => "kernel",
            Self::Duplicates => "duplicates",
        }
    }

    /// The heading of the table's first column.
    fn heading(self) -> &'static str {
        match self {
            Self::Target => "Target",
            Self::Module => "Module",
            Self::Template => "Template",
            Self::Kernel => "Kernel",
            Self::Duplicates => {
                "Kernel, repeated with the same name, target, code size and resources"
            }
        }
    }
}

#[component]
pub fn Size(DocumentProps { open }: &DocumentProps) -> Html {
    let navigator = use_navigator();
    let sizes = use_memo(open.clone(), |open| open.session().catalog.sizes().clone());
    let chosen = Breakdown::ALL
        .into_iter()
        .find(|breakdown| breakdown.key() == navigator.get(SIZE))
        .unwrap_or(Breakdown::Target);
    let choice = |breakdown: Breakdown| {
        let key = breakdown.key();
        let title = match breakdown {
            Breakdown::Duplicates => "Duplicates".into(),
            _ => format!("By {key}"),
        };
        let onclick = navigator.setter(SIZE).reform(move |_| key);
        html! {
            <button class="button" aria-pressed={(breakdown == chosen).to_string()} {onclick}>
                {title}
            </button>
        }
    };
    html! {
        if sizes.total.modules > 0 {
            <section class="block sizes">
                <h3>{"Size"}</h3>
                <p>{headline(&sizes, open.session().logs.input_size())}</p>
                <div class="toolbar" role="group" aria-label="Size breakdown">
                    {for Breakdown::ALL.map(choice)}
                </div>
                <SizeTable
                    key={chosen.key()}
                    open={open.clone()}
                    sizes={Ptr(sizes.clone())}
                    {chosen}
                />
            </section>
        }
    }
}

fn stored_text(bytes: &ModuleBytes) -> String {
    let sign = if bytes.is_estimate { "≈ " } else { "" };
    format!("{sign}{}", byte_size(bytes.stored))
}

fn headline(sizes: &Sizes, input_size: Option<u64>) -> String {
    let total = &sizes.total;
    let mut text = format!("GPU code takes {}", stored_text(total));
    match input_size {
        Some(input_size) => {
            let share = 100.0 * total.stored as f64 / input_size.max(1) as f64;
            text += &format!(" of {} ({share:.1}%)", byte_size(input_size));
        }
        None => text += " of an input whose size the report does not record",
    }
    if total.unpacked != total.stored {
        text += &format!(", and unpacks to {}", byte_size(total.unpacked));
    }
    let mut copies = 0;
    let mut bytes = 0_u64;
    for duplicate in &sizes.duplicates {
        copies += duplicate.count;
        bytes = bytes.saturating_add(duplicate.bytes);
    }
    match copies {
        0 => text + ".",
        _ => format!(
            "{text}. {} of machine code is in {} of kernels.",
            byte_size(bytes),
            counted(copies, "repeat")
        ),
    }
}

#[derive(Properties, PartialEq)]
struct SizeTableProps {
    open: OpenDocument,
    sizes: Ptr<Arc<Sizes>>,
    chosen: Breakdown,
}

#[component]
fn SizeTable(props: &SizeTableProps) -> Html {
    let navigator = use_navigator();
    let sizes = &props.sizes;
    let chosen = props.chosen;
    // A breakdown has rows either of modules or of machine code.
    let (modules, code): (&[ModuleBytes], &[CodeBytes]) = match chosen {
        Breakdown::Target => (&sizes.targets, &[]),
        Breakdown::Module => (&sizes.modules, &[]),
        Breakdown::Template => (&[], &sizes.templates),
        Breakdown::Kernel => (&[], &sizes.kernels),
        Breakdown::Duplicates => (&[], &sizes.duplicates),
    };
    let (shown, more) = use_paging(modules.len() + code.len(), ROWS_AT_ONCE);
    let session = props.open.session();
    let links = RowLinks {
        catalog: &session.catalog,
        route: navigator.with(&[(route::VIEW, ""), (route::FILTER, "")]),
    };
    let why_empty = if sizes.kernels.is_empty() {
        "These modules record no code size for a kernel."
    } else {
        "No kernel is stored twice."
    };
    html! {
        <>
            {module_table(&links, chosen, modules, shown)}
            {code_table(&links, chosen, code, shown)}
            if shown == 0 {
                <p class="quiet">{why_empty}</p>
            }
            {more}
        </>
    }
}

fn module_table(
    links: &RowLinks<'_>,
    breakdown: Breakdown,
    rows: &[ModuleBytes],
    shown: usize,
) -> Html {
    let row = |bytes: &ModuleBytes| {
        let link = match breakdown {
            Breakdown::Target => links.target(bytes.module),
            _ => links.module(bytes.module),
        };
        html! {
            <tr>
                {link}
                {bar(bytes.unpacked, rows[0].unpacked)}
                <td class="number">{byte_size(bytes.unpacked)}</td>
                <td class="number">{stored_text(bytes)}</td>
                {number_cell(Some(bytes.modules))}
                {number_cell(Some(bytes.kernels))}
            </tr>
        }
    };
    let headings = [
        breakdown.heading(),
        "Share",
        "#Unpacked",
        "#Stored",
        "#Modules",
        "#Kernels",
    ];
    titled_table("Sizes", &headings, rows.iter().take(shown).map(row))
}

fn code_table(
    links: &RowLinks<'_>,
    breakdown: Breakdown,
    rows: &[CodeBytes],
    shown: usize,
) -> Html {
    let row = |code: &CodeBytes| {
        html! {
            <tr>
                {links.kernel(code, breakdown)}
                {bar(code.bytes, rows[0].bytes)}
                <td class="number" title={grouped(code.bytes)}>{byte_size(code.bytes)}</td>
                {number_cell(Some(code.count))}
            </tr>
        }
    };
    let count_heading = match breakdown {
        Breakdown::Duplicates => "#Repeats",
        _ => "#Kernels",
    };
    let headings = [breakdown.heading(), "Share", "#Machine code", count_heading];
    titled_table("Sizes", &headings, rows.iter().take(shown).map(row))
}

/// Makes each row's first cell, a link into the kernel table.
struct RowLinks<'a> {
    catalog: &'a Catalog,
    route: Route,
}

impl RowLinks<'_> {
    fn module(&self, module: usize) -> Html {
        let entry = &self.catalog.modules()[module];
        let path = path_text(&entry.module.path);
        let title = match entry.module.label.as_deref() {
            Some(label) if !label.is_empty() => label,
            _ if !path.is_empty() => &path,
            _ => entry.module.format.title(),
        };
        self.cell(title, &[(route::MODULE, &entry.key()), (route::KERNEL, "")])
    }

    /// Links to all kernels with the target and format of this module.
    fn target(&self, module: usize) -> Html {
        let entry = &self.catalog.modules()[module];
        let format = entry.module.format;
        let mut title = format.title().to_owned();
        let mut filter = format!("format:{format}");
        if let Some(variant) = entry.variant {
            let variant = &self.catalog.variants()[variant];
            title = variant.to_string();
            filter = format!("target={} {filter}", variant.target);
        }
        self.cell(&title, &[(route::FILTER, &filter), (route::SORT, "-code")])
    }

    fn kernel(&self, code: &CodeBytes, breakdown: Breakdown) -> Html {
        let name = self.catalog.name_of(code.kernel);
        let title = match (breakdown, self.catalog.variant_of(code.kernel)) {
            (Breakdown::Template, _) => name.template().to_string(),
            (Breakdown::Duplicates, Some(variant)) => format!("{variant}: {}", name.short()),
            _ => name.short().to_owned(),
        };
        let sought = match breakdown {
            Breakdown::Template => &name.template().function,
            _ => &*name.mangled,
        };
        let filter = format!("\"{sought}\"");
        let location = KernelLocation::of(self.catalog, code.kernel);
        let changes = [
            (route::FILTER, filter.as_str()),
            (route::MODULE, &location.module),
            (route::KERNEL, &location.index),
        ];
        self.cell(&title, &changes)
    }

    fn cell(&self, title: &str, changes: &[(&str, &str)]) -> Html {
        html! {
            <td class="code">
                <a href={self.route.with(changes).href()} title={title.to_owned()}>{title}</a>
            </td>
        }
    }
}

fn bar(bytes: u64, largest: u64) -> Html {
    let width = format!("{:.1}%", 100.0 * bytes as f64 / largest.max(1) as f64);
    html! {
        <td>
            <svg class="bar" aria-hidden="true">
                <rect {width} height="100%" rx="2" />
            </svg>
        </td>
    }
}
