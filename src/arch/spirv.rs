//! What a Vulkan or OpenCL device needs in order to take a SPIR-V version, capability or extension.

use std::sync::LazyLock;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::table::{Record, records};
use crate::model::{Module, words};

words! {
    Api {
        Vulkan = "Vulkan",
        OpenCl = "OpenCL",
        OpenGl = "OpenGL",
        Direct3D = "Direct3D",
    }
}

/// The `flavor` of a module that only OpenGL takes.
pub const OPENGL_FLAVOR: &str = "opengl";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct VulkanVersion {
    pub major: u32,
    pub minor: u32,
}

/// One way for a Vulkan device to support a SPIR-V version, capability or extension.
#[derive(Clone, Debug, Default)]
pub struct Enable {
    /// The device has this version or one of the extensions.
    pub version: Option<VulkanVersion>,
    pub extensions: Vec<&'static str>,
    /// A feature or property that it must also have.
    pub member: Option<&'static str>,
    /// The bit that must be set, if the member is a set of flags.
    pub flag: Option<&'static str>,
    /// Where the member is, without `VkPhysicalDevice`. Empty if its name is enough.
    pub structs: Vec<&'static str>,
}

/// What a specification lists for each name.
struct Listing<T> {
    /// In the specification's order.
    names: Vec<&'static str>,
    choices: FxHashMap<&'static str, Vec<T>>,
}

static VULKAN: LazyLock<Listing<Enable>> = LazyLock::new(|| {
    Listing::read(include_str!("data/vulkan.txt"), |record| {
        vec![Enable::read(record)]
    })
});

static OPENCL: LazyLock<Listing<&str>> = LazyLock::new(|| {
    Listing::read(include_str!("data/opencl.txt"), |record| {
        record.text("needs").split("; ").collect()
    })
});

impl<T> Listing<T> {
    fn read(table: &'static str, read_choices: fn(&Record) -> Vec<T>) -> Self {
        let mut names = Vec::new();
        let mut choices: FxHashMap<_, Vec<T>> = FxHashMap::default();
        for record in records(table) {
            for name in record.text("names").split(' ') {
                if !choices.contains_key(name) {
                    names.push(name);
                }
                choices
                    .entry(name)
                    .or_default()
                    .extend(read_choices(&record));
            }
        }
        Self { names, choices }
    }

    fn get(&self, name: &str) -> &[T] {
        self.choices.get(name).map_or(&[], Vec::as_slice)
    }
}

impl Api {
    /// Every version, capability and extension that the API's specification lists.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        let names: &[_] = match self {
            Self::Vulkan => &VULKAN.names,
            Self::OpenCl => &OPENCL.names,
            Self::OpenGl | Self::Direct3D => &[],
        };
        names.iter().copied()
    }

    /// Any one of these enables it. Empty if the specification does not list it.
    pub fn choices(self, name: &str) -> Vec<String> {
        match self {
            Self::Vulkan => VULKAN.get(name).iter().map(Enable::description).collect(),
            Self::OpenCl => OPENCL.get(name).iter().map(ToString::to_string).collect(),
            Self::OpenGl | Self::Direct3D => Vec::new(),
        }
    }
}

impl VulkanVersion {
    pub const FIRST: Self = Self { major: 1, minor: 0 };

    /// Reads the number that `VK_MAKE_API_VERSION` makes.
    pub fn unpacked(packed: u32) -> Self {
        Self {
            major: (packed >> 22) & 0x7f,
            minor: (packed >> 12) & 0x3ff,
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let (major, minor) = text.split_once('.')?;
        Some(Self {
            major: major.parse().ok()?,
            minor: minor.parse().ok()?,
        })
    }
}

/// `Vulkan 1.3`
impl std::fmt::Display for VulkanVersion {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "Vulkan {}.{}", self.major, self.minor)
    }
}

impl Enable {
    /// Any one of these is enough. Empty if the specification does not list the name.
    pub fn all_for(name: &str) -> &'static [Self] {
        VULKAN.get(name)
    }

    fn read(record: &Record) -> Self {
        let mut enable = Self {
            member: record.text("member").split_whitespace().next(),
            flag: record.text("flag").split_whitespace().next(),
            structs: record.text("structs").split_whitespace().collect(),
            ..Self::default()
        };
        for required in record.text("requires").split_whitespace() {
            match VulkanVersion::parse(required) {
                Some(version) => enable.version = Some(version),
                None => enable.extensions.push(required),
            }
        }
        enable
    }

    /// `shaderFloat16 (Vulkan 1.2 or VK_KHR_shader_float16_int8)`
    fn description(&self) -> String {
        let version = self.version.iter().map(ToString::to_string);
        let extensions = self.extensions.iter().map(ToString::to_string);
        let requires = version.chain(extensions).join(" or ");
        match (self.member, self.flag) {
            (Some(member), Some(flag)) => format!("{flag} in {member} ({requires})"),
            (Some(member), None) => format!("{member} ({requires})"),
            (None, _) => requires,
        }
    }
}

pub fn is_for_opencl(module: &Module) -> bool {
    module
        .capabilities
        .iter()
        .any(|capability| capability == "Kernel")
}

pub fn is_for_opengl(module: &Module) -> bool {
    module.flavor.as_deref() == Some(OPENGL_FLAVOR)
}
