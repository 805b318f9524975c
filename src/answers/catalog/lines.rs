//! The table by template: a line for each template, with its instances below it while it is open.

use super::{Catalog, KernelId, Sort, Table, TemplateId};

/// One line on the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Line {
    /// A row of the table that stands alone.
    Kernel(usize),
    /// A row of the table, below its template.
    Instance(usize),
    /// A row of [`Lines::templates`].
    Template { row: usize, is_open: bool },
}

pub struct Lines {
    pub all: Vec<Line>,
    /// A row for each template. It is empty unless the lines are by template.
    templates: Table,
    /// For each template, its rows in the table.
    instances: Vec<Vec<usize>>,
}

impl Lines {
    /// A line for each row.
    pub fn flat(table: &Table) -> Self {
        Self {
            all: (0..table.len()).map(Line::Kernel).collect(),
            templates: Table::default(),
            instances: Vec::new(),
        }
    }

    /// A template that has only one row in the table needs no line of its own.
    pub fn by_template(
        catalog: &Catalog,
        table: &Table,
        sort: Option<Sort>,
        is_open: impl Fn(TemplateId) -> bool,
    ) -> Self {
        let known = catalog.templates();
        let mut instances = vec![Vec::new(); known.all.len()];
        let mut kernels = vec![Vec::new(); known.all.len()];
        for row in 0..table.len() {
            let template = known.id_of(table.row(row)[0]);
            instances[template].push(row);
            kernels[template].extend(table.row(row));
        }
        let templates = Table::new(catalog, &kernels, |_| true, sort);
        let mut all = Vec::new();
        for row in 0..templates.len() {
            let template = templates.group(row);
            if let [only] = instances[template][..] {
                all.push(Line::Kernel(only));
                continue;
            }
            let is_open = is_open(template);
            all.push(Line::Template { row, is_open });
            if is_open {
                all.extend(instances[template].iter().copied().map(Line::Instance));
            }
        }
        Self {
            all,
            templates,
            instances,
        }
    }

    /// The kernels that a line stands for: at least one.
    pub fn kernels<'a>(&'a self, table: &'a Table, line: Line) -> &'a [KernelId] {
        match line {
            Line::Kernel(row) | Line::Instance(row) => table.row(row),
            Line::Template { row, .. } => self.templates.row(row),
        }
    }

    /// The table's rows that a line stands for: at least one.
    pub fn rows<'a>(&'a self, line: &'a Line) -> &'a [usize] {
        match line {
            Line::Kernel(row) | Line::Instance(row) => std::slice::from_ref(row),
            Line::Template { row, .. } => &self.instances[self.templates.group(*row)],
        }
    }

    /// The index of the line that shows a row: its own, or that of its closed template.
    pub fn position_of(&self, row: usize) -> Option<usize> {
        self.all
            .iter()
            .position(|line| !line.is_open() && self.rows(line).contains(&row))
    }
}

impl Line {
    /// An open template is only a heading; its instances are there to be chosen.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Template { is_open: true, .. })
    }
}
