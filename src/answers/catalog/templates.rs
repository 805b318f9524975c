//! The input's kernels by template, and what each is called.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::sync::OnceLock;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Catalog, KernelId};
use crate::answers::naming::{Label, Sibling, TemplateName, labels, without_namespaces};
use crate::answers::row::Column;
use crate::model::StepKind;
use crate::text::{byte_size, counted};

/// What GLSL calls every entry point.
const SHADER_ENTRY: &str = "main";

/// An index into [`Templates::all`].
pub type TemplateId = usize;

pub struct Templates {
    /// In file order.
    pub all: Vec<Template>,
    /// For each kernel, its template and its place among that template's instances.
    places: Vec<(u32, u32)>,
    /// What to call one. Unnamed shaders only share a profile, which makes no template of them.
    pub noun: &'static str,
}

pub struct Template {
    pub name: TemplateName,
    /// The first kernel of each [folded](Catalog::fold) group.
    instances: Vec<KernelId>,
    /// One for each instance. Few templates are ever looked into.
    labels: OnceLock<Vec<Label>>,
}

/// Some kernels of one template.
pub struct TemplateKernels {
    /// Such as `gemm<…>`, or the whole name if all of the kernels have the same short one.
    pub name: String,
    pub kernels: Vec<KernelId>,
}

impl Templates {
    pub(super) fn new(catalog: &Catalog) -> Self {
        let mut all: Vec<Template> = Vec::new();
        let mut places = vec![(0, 0); catalog.kernels().len()];
        let mut numbers = FxHashMap::default();
        for group in catalog.fold().iter() {
            let name = match catalog.shader_title(group[0]) {
                Some(title) => Cow::Owned(TemplateName::of_file(title)),
                None => Cow::Borrowed(catalog.name_of(group[0]).template()),
            };
            let number = *numbers.entry(name).or_insert_with_key(|name| {
                all.push(Template {
                    name: TemplateName::clone(name),
                    instances: Vec::new(),
                    labels: OnceLock::new(),
                });
                all.len() - 1
            });
            let instances = &mut all[number].instances;
            for &kernel in group {
                places[kernel] = (number as u32, instances.len() as u32);
            }
            instances.push(group[0]);
        }
        let has_unnamed = catalog.kernels().iter().any(|kernel| kernel.row.is_unnamed);
        let noun = if has_unnamed { "group" } else { "template" };
        Self { all, places, noun }
    }

    /// The same for one kernel's builds on all of its targets, and for no other kernel.
    pub fn instance_of(&self, kernel: KernelId) -> (u32, u32) {
        self.places[kernel]
    }

    pub fn id_of(&self, kernel: KernelId) -> TemplateId {
        self.places[kernel].0 as usize
    }
}

impl Catalog {
    pub fn template_of(&self, kernel: KernelId) -> &TemplateName {
        let templates = self.templates();
        &templates.all[templates.id_of(kernel)].name
    }

    pub fn is_only_instance(&self, kernel: KernelId) -> bool {
        let templates = self.templates();
        templates.all[templates.id_of(kernel)].instances.len() == 1
    }

    /// What to call all of the kernel's template.
    pub fn template_title(&self, kernel: KernelId) -> String {
        let templates = self.templates();
        self.shared_name(&templates.all[templates.id_of(kernel)].instances)
    }

    /// The name that a kernel goes by: its own or, for a shader called `main`, that of its place.
    pub fn title_of(&self, kernel: KernelId) -> &str {
        self.shader_title(kernel)
            .unwrap_or_else(|| self.name_of(kernel).short())
    }

    fn shader_title(&self, kernel: KernelId) -> Option<&str> {
        let place = self.module_of(kernel).place()?;
        (*self.name_of(kernel).mangled == *SHADER_ENTRY).then_some(place)
    }

    /// What tells the kernel from the others of its template. Its builds for all targets share it.
    pub fn label_of(&self, kernel: KernelId) -> &Label {
        let templates = self.templates();
        let (template, instance) = templates.places[kernel];
        let template = &templates.all[template as usize];
        let labels = template.labels.get_or_init(|| {
            let siblings = template.instances.iter().map(|&first| Sibling {
                name: self.title_of(first),
                circumstances: self.circumstances(first),
            });
            labels(&template.name, siblings.collect())
        });
        &labels[instance as usize]
    }

    /// `reduce_kernel‹512, float›`, followed by its place if a sibling has the same arguments.
    pub fn brief_name(&self, kernel: KernelId) -> String {
        let function = &self.template_of(kernel).function;
        let Label {
            arguments, place, ..
        } = self.label_of(kernel);
        match place.as_str() {
            "" => format!("{function}{arguments}"),
            place => format!("{function}{arguments} ({place})"),
        }
    }

    /// What can tell two kernels of one name apart, the most telling first.
    fn circumstances(&self, kernel: KernelId) -> Vec<String> {
        let row = &self.kernels[kernel].row;
        let module = &self.module_of(kernel).module;
        let demangled = self.name_of(kernel).demangled.as_ref();
        let parameters = demangled.map(|name| without_namespaces(&name.parameters().join(", ")));
        // Triton's builds of one kernel differ in how they are launched.
        let dynamic_shared = row.values.get(Column::DynamicShared);
        let threads = dynamic_shared.and(row.values.get(Column::Workgroup));
        let step_name = |kinds: &[StepKind]| {
            let step = module.path.iter().rfind(|step| kinds.contains(&step.kind));
            step.map_or("", |step| step.name.as_str())
        };
        let path = step_name(&[StepKind::File, StepKind::Member]);
        let (folder, file) = path.rsplit_once('/').unwrap_or(("", path));
        let circumstances = [
            row.stage.as_deref().map(String::from),
            threads.map(|threads| counted(threads, "thread")),
            dynamic_shared.map(|bytes| format!("{} shared", byte_size(bytes))),
            Some(file.into()),
            Some(folder.into()),
            parameters.map(|list| format!("({list})")),
            module.label.clone(),
            Some(step_name(&[StepKind::Bundle]).into()),
        ];
        circumstances.map(Option::unwrap_or_default).into()
    }

    pub fn template_count(&self, kernels: impl IntoIterator<Item = KernelId>) -> usize {
        let templates = self.templates();
        let ids = kernels.into_iter().map(|kernel| templates.id_of(kernel));
        ids.collect::<FxHashSet<_>>().len()
    }

    /// Groups the kernels by template, with the largest group first.
    pub fn by_template(&self, kernels: impl IntoIterator<Item = KernelId>) -> Vec<TemplateKernels> {
        let templates = self.templates();
        let groups = kernels
            .into_iter()
            .into_group_map_by(|&kernel| templates.id_of(kernel));
        let named = |(_, kernels): (TemplateId, Vec<KernelId>)| TemplateKernels {
            name: self.shared_name(&kernels),
            kernels,
        };
        groups
            .into_iter()
            .sorted_by_key(|(template, kernels)| (Reverse(kernels.len()), *template))
            .map(named)
            .collect()
    }

    /// What to call some kernels of one template. A family of one is no family.
    pub fn shared_name(&self, kernels: &[KernelId]) -> String {
        let template = self.template_of(kernels[0]);
        let mut titles = kernels.iter().map(|&kernel| self.title_of(kernel));
        match titles.all_equal_value() {
            Ok(title) if template.is_family() => title.into(),
            _ => template.to_string(),
        }
    }
}
