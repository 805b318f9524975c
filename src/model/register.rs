//! Where a resource is bound, and Direct3D's root signature, which says how it gets there.

use std::fmt;

use super::{Binding, Text};

words! {
    /// Direct3D numbers each class of register apart, so `b0` is not `t0`.
    RegisterClass {
        ConstantBuffer = "b",
        ShaderResource = "t",
        UnorderedAccess = "u",
        Sampler = "s",
    }
}

/// A set and a binding or, with a class, a space and a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BindPoint {
    pub class: Option<RegisterClass>,
    pub set: u32,
    pub binding: u32,
}

words! {
    #[derive(Default)]
    RootParameterKind {
        #[default]
        Table = "table",
        Constants = "constants",
        Descriptor = "descriptor",
    }
}

records! {
    pub struct RootSignature {
        pub version: String,
        /// The stages from which its flags hide all of it.
        pub denied_stages: Vec<Text>,
        pub parameters: Vec<RootParameter>,
        pub static_samplers: Vec<StaticSampler>,
    }

    /// A table has `ranges`. Any other kind has one register.
    #[derive(Default)]
    pub struct RootParameter {
        /// A stage, or `all`.
        pub visibility: Text,
        pub kind: RootParameterKind,
        pub register_class: Option<RegisterClass>,
        pub set: Option<u32>,
        pub binding: Option<u32>,
        /// The bytes of root constants.
        pub size: Option<u64>,
        pub ranges: Vec<DescriptorRange>,
    }

    pub struct DescriptorRange {
        pub register_class: RegisterClass,
        pub set: u32,
        pub binding: u32,
        /// Absent if unbounded.
        pub count: Option<u32>,
        /// In descriptors from the table's start. Absent if it follows the range before it.
        pub offset: Option<u32>,
    }

    pub struct StaticSampler {
        pub visibility: Text,
        pub set: u32,
        pub binding: u32,
    }

    /// Something that a module asks of a device, and how an application finds out if it has it.
    pub struct DeviceNeed {
        pub feature: Text,
        pub query: Text,
    }
}

/// The part of a root signature that fills a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RootSource {
    /// With its index.
    Parameter(usize, RootParameterKind),
    StaticSampler,
}

/// A run of registers that a root signature fills.
#[derive(Clone, Copy)]
pub struct RootEntry<'a> {
    pub source: RootSource,
    pub visibility: &'a str,
    pub first: BindPoint,
    /// Absent if unbounded.
    pub count: Option<u32>,
    /// The bytes of root constants.
    pub size: Option<u64>,
}

impl BindPoint {
    pub fn of(
        class: Option<RegisterClass>,
        set: Option<u32>,
        binding: Option<u32>,
    ) -> Option<Self> {
        Some(Self {
            class,
            set: set?,
            binding: binding?,
        })
    }

    /// As it is typed to choose a buffer: `0:1`, `b1` or `b1,space2`.
    pub fn short(self) -> String {
        match self.class {
            Some(_) => self.to_string().replace(' ', ""),
            None => format!("{}:{}", self.set, self.binding),
        }
    }
}

/// `set 0, binding 1` or, as in HLSL's `register()`, `b1` and `b1, space2`.
impl fmt::Display for BindPoint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { set, binding, .. } = self;
        match self.class {
            Some(class) if *set == 0 => write!(out, "{class}{binding}"),
            Some(class) => write!(out, "{class}{binding}, space{set}"),
            None => write!(out, "set {set}, binding {binding}"),
        }
    }
}

impl fmt::Display for RootSource {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Parameter(index, kind) => write!(out, "parameter {index} ({kind})"),
            Self::StaticSampler => out.write_str("static sampler"),
        }
    }
}

impl RootEntry<'_> {
    pub fn holds(&self, point: BindPoint) -> bool {
        let distance = point.binding.checked_sub(self.first.binding);
        (point.class, point.set) == (self.first.class, self.first.set)
            && distance.is_some_and(|distance| self.count.is_none_or(|count| distance < count))
    }

    /// `t0 to t3, space1`
    pub fn registers(&self) -> String {
        let first = BindPoint {
            set: 0,
            ..self.first
        };
        let mut text = match self.count {
            None => format!("{first} and up"),
            Some(0 | 1) => first.to_string(),
            Some(count) => {
                let binding = first.binding.saturating_add(count - 1);
                format!("{first} to {}", BindPoint { binding, ..first })
            }
        };
        if self.first.set != 0 {
            text += &format!(", space{}", self.first.set);
        }
        if let Some(size) = self.size {
            text += &format!(": {size} bytes");
        }
        text
    }
}

impl RootSignature {
    /// In the order of the parameters, and then the static samplers.
    pub fn entries(&self) -> impl Iterator<Item = RootEntry<'_>> {
        let parameters = self.parameters.iter().enumerate();
        let of_parameters = parameters.flat_map(|(index, parameter)| {
            let own = BindPoint::of(parameter.register_class, parameter.set, parameter.binding);
            let ranges = parameter.ranges.iter().map(|range| {
                let first = BindPoint {
                    class: Some(range.register_class),
                    set: range.set,
                    binding: range.binding,
                };
                (first, range.count)
            });
            let runs = own.map(|own| (own, Some(1))).into_iter().chain(ranges);
            runs.map(move |(first, count)| RootEntry {
                source: RootSource::Parameter(index, parameter.kind),
                visibility: &parameter.visibility,
                first,
                count,
                size: parameter.size,
            })
        });
        of_parameters.chain(self.static_samplers.iter().map(|sampler| RootEntry {
            source: RootSource::StaticSampler,
            visibility: &sampler.visibility,
            first: BindPoint {
                class: Some(RegisterClass::Sampler),
                set: sampler.set,
                binding: sampler.binding,
            },
            count: Some(1),
            size: None,
        }))
    }

    pub fn is_visible(&self, entry: &RootEntry<'_>, stage: &str) -> bool {
        let is_denied = self.denied_stages.iter().any(|denied| denied == stage);
        !is_denied && (entry.visibility == "all" || entry.visibility == stage)
    }

    /// What fills the binding for this stage. `None` unless both ends of an array are filled.
    pub fn source_of(&self, binding: &Binding, stage: &str) -> Option<RootSource> {
        let holder = |point| {
            self.entries()
                .find(|entry| entry.holds(point) && self.is_visible(entry, stage))
        };
        let first = binding.point()?;
        let others = u32::try_from(binding.count.unwrap_or(1).saturating_sub(1)).ok()?;
        holder(BindPoint {
            binding: first.binding.checked_add(others)?,
            ..first
        })?;
        Some(holder(first)?.source)
    }
}
