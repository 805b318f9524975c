//! Whether the table is by template, and which templates are open.

use itertools::Itertools;
use yew::prelude::*;

use crate::answers::catalog::{Catalog, Lines, Sort, Table, TemplateId};
use crate::ui::route::{Navigator, Route};
use crate::ui::table_links::{GROUPING, OPEN};

/// This many rows fit on a screen, and so need no folding.
const FEW_ROWS: usize = 30;
const BY_TEMPLATE: &str = "template";
const BY_KERNEL: &str = "kernel";

#[derive(Clone, PartialEq)]
pub struct Grouping {
    /// Some template has several instances.
    is_possible: bool,
    pub is_by_template: bool,
    noun: &'static str,
    /// What the user has opened or closed.
    choices: Vec<(TemplateId, bool)>,
}

impl Grouping {
    pub fn of(catalog: &Catalog, route: &Route) -> Self {
        let rows = catalog.fold().len();
        let is_possible = catalog.templates().all.len() < rows;
        let is_wanted = match route.get(GROUPING) {
            BY_TEMPLATE => true,
            BY_KERNEL => false,
            _ => rows > FEW_ROWS,
        };
        let choice = |text: &str| {
            let template = text.trim_start_matches('-').parse().ok()?;
            Some((template, !text.starts_with('-')))
        };
        Self {
            is_possible,
            noun: catalog.templates().noun,
            is_by_template: is_possible && is_wanted,
            choices: route.get(OPEN).split(',').filter_map(choice).collect(),
        }
    }

    pub fn lines(&self, catalog: &Catalog, table: &Table, sort: Option<Sort>) -> Lines {
        if !self.is_by_template {
            return Lines::flat(table);
        }
        let starts_open = table.len() <= FEW_ROWS || table.template_count(catalog) == 1;
        Lines::by_template(catalog, table, sort, |template| {
            let choice = self.choices.iter().find(|(chosen, _)| *chosen == template);
            choice.map_or(starts_open, |&(_, is_open)| is_open)
        })
    }

    /// The route's value for [`OPEN`] once this template is opened or closed.
    pub fn with_choice(&self, template: TemplateId, is_open: bool) -> String {
        let others = self.choices.iter().copied();
        let others = others.filter(|&(other, _)| other != template);
        let text = |(template, is_open)| format!("{}{template}", if is_open { "" } else { "-" });
        others.chain([(template, is_open)]).map(text).join(",")
    }

    pub fn button(&self, navigator: &Navigator) -> Html {
        let next = if self.is_by_template {
            BY_KERNEL
        } else {
            BY_TEMPLATE
        };
        html! {
            if self.is_possible {
                <button
                    class="button"
                    aria-pressed={self.is_by_template.to_string()}
                    onclick={navigator.setter(GROUPING).reform(move |_| next)}
                >
                    {format!("By {}", self.noun)}
                </button>
            }
        }
    }
}
