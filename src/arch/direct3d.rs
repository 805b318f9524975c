//! What a Direct3D device needs in order to take a shader model, a feature flag or a stage.

use std::sync::LazyLock;

use super::table::records;
use crate::model::{DeviceNeed, Kernel, Module, Text};

/// The table has one row for every version of shader model 6.
const ANY_MODEL_6: &str = "6.x";
const NOT_LISTED: &str = "no query is known for it";

/// A line of the table, whose opening comment explains the fields.
pub struct Feature {
    what: &'static str,
    keys: Vec<&'static str>,
    pub name: &'static str,
    pub query: &'static str,
}

pub static FEATURES: LazyLock<Vec<Feature>> = LazyLock::new(|| {
    let lines = records(include_str!("data/direct3d.txt")).into_iter();
    let features = lines.map(|record| Feature {
        what: record.text("what"),
        keys: record.text("keys").split(' ').collect(),
        name: record.text("feature"),
        query: record.text("query"),
    });
    features.collect()
});

fn find(what: &str, key: &str) -> Option<&'static Feature> {
    let mut features = FEATURES.iter();
    features.find(|feature| feature.what == what && feature.keys.contains(&key))
}

/// The names of the bits of `SFI0`. One that has none is given by its number.
pub fn flag_names(flags: u64) -> Vec<Text> {
    let name = |bit: u32| match find("flag", &bit.to_string()) {
        Some(feature) => feature.name.into(),
        None => format!("FeatureBit{bit}").into(),
    };
    let bits = (0..u64::BITS).filter(|bit| (flags >> bit) & 1 == 1);
    bits.map(name).collect()
}

/// The shader model, the flags, and then what its stages and bindings ask for without a flag.
pub fn needs(module: &Module, model: (u32, u32)) -> Vec<DeviceNeed> {
    let mut needs = vec![of_model(model)];
    for flag in &module.capabilities {
        let feature = FEATURES.iter().find(|feature| feature.name == flag);
        needs.push(DeviceNeed {
            feature: flag.clone(),
            query: feature.map_or(NOT_LISTED, |feature| feature.query).into(),
        });
    }
    let has_wave_size = |kernel: &Kernel| {
        kernel.resources.subgroup_size.is_some() || kernel.subgroup_size_range.is_some()
    };
    let kernels = || module.kernels.iter();
    let is_needed = |feature: &&Feature| {
        let has_key = |key: &str| feature.keys.contains(&key);
        match feature.what {
            "stage" => kernels().any(|kernel| kernel.stage.as_deref().is_some_and(has_key)),
            "wave" => kernels().any(has_wave_size),
            "binding" => module.bindings.iter().any(|binding| has_key(&binding.kind)),
            _ => false,
        }
    };
    needs.extend(FEATURES.iter().filter(is_needed).map(|feature| DeviceNeed {
        feature: feature.name.into(),
        query: feature.query.into(),
    }));
    needs
}

fn of_model((major, minor): (u32, u32)) -> DeviceNeed {
    let version = format!("{major}.{minor}");
    let feature =
        find("model", &format!("{major}_{minor}")).or(find("model", &format!("{major}_x")));
    let query = feature.map_or(NOT_LISTED, |feature| feature.query);
    DeviceNeed {
        feature: format!("Shader model {version}").into(),
        query: query.replace(ANY_MODEL_6, &version).into(),
    }
}
