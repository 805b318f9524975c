//! The modules' paths, joined into the tree of containers.

use std::rc::Rc;

use itertools::Itertools;

use super::{Catalog, Subset};
use crate::arch::gpu::table_order;
use crate::model::Step;

pub struct Node {
    pub step: Step,
    pub subset: Subset,
    /// The module that this step is, if it is one. It can still hold others.
    pub module: Option<usize>,
    pub children: Vec<Rc<Node>>,
    /// Of this node and all under it, as are the fields below. The oldest comes first.
    pub targets: Vec<String>,
    pub modules: usize,
    pub kernels: usize,
}

impl Node {
    /// The index of the child that has this subset.
    pub fn child_with(&self, subset: Subset) -> Option<usize> {
        self.children
            .iter()
            .position(|child| child.subset == subset)
    }
}

impl Catalog {
    /// The root stands for the input itself. `None` without modules.
    pub fn tree(&self, name: &str, size: u64) -> Option<Node> {
        let root = Step {
            name: name.into(),
            size,
            ..Step::default()
        };
        let modules = self.file_order();
        (!modules.is_empty()).then(|| self.node(root, &modules, 0))
    }

    /// `modules` share the first `depth` steps of their paths.
    fn node(&self, step: Step, modules: &[usize], depth: usize) -> Node {
        let entry = |module: &usize| &self.modules[*module];
        let next_step = |module: &usize| entry(module).module.path.get(depth);
        let branch_key = |module: &usize| entry(module).branch_key(depth + 1);
        let mut children = Vec::new();
        for branch in modules.chunk_by(|left, right| branch_key(left) == branch_key(right)) {
            if let Some(step) = next_step(&branch[0]) {
                children.push(Rc::new(self.node(step.clone(), branch, depth + 1)));
            }
        }
        let targets = modules
            .iter()
            .filter_map(|module| entry(module).module.target.as_ref())
            .unique()
            .sorted_by_cached_key(|target| table_order(target));
        Node {
            step,
            subset: Subset::Inside {
                module: modules[0],
                depth,
            },
            module: modules
                .iter()
                .copied()
                .find(|module| next_step(module).is_none()),
            children,
            targets: targets.map(ToString::to_string).collect(),
            modules: modules.len(),
            kernels: modules
                .iter()
                .map(|module| entry(module).kernels.len())
                .sum(),
        }
    }
}
