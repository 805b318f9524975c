//! GLM's vectors, matrices and quaternions, by their names and as templates.

use super::library::{Libraries, lists, with_constructors};
use super::scope::Entity;
use super::types::Layout;
use crate::model::ScalarKind::{self, Bool, Float, Signed, Unsigned};

/// What stands before `vec`, `mat` and `quat`, and the names of that component's own type.
const ELEMENTS: [(&str, &str, ScalarKind, u8); 11] = [
    (" f f32", "f32 float32", Float, 4),
    ("d f64", "f64 float64", Float, 8),
    ("b", "", Bool, 1),
    ("i8", "i8 int8", Signed, 1),
    ("i16", "i16 int16", Signed, 2),
    ("i i32", "i32 int32", Signed, 4),
    ("i64", "i64 int64", Signed, 8),
    ("u8", "u8 uint8", Unsigned, 1),
    ("u16", "u16 uint16", Unsigned, 2),
    ("u u32", "u32 uint32 uint", Unsigned, 4),
    ("u64", "u64 uint64", Unsigned, 8),
];

impl Libraries {
    /// Takes a name without `glm::`, such as `vec3` or `aligned_highp_dmat4x3`.
    pub fn glm(&mut self, name: &str) -> Option<Layout> {
        if let Some(&(.., kind, size)) = ELEMENTS.iter().find(|(_, own, ..)| lists(own, name)) {
            return Some(Layout::number(kind, size));
        }
        let (qualifier, name) = name.rsplit_once('_').unwrap_or(("defaultp", name));
        let mut forms = ["vec", "mat", "quat"].into_iter();
        let (form, (prefix, lengths)) =
            forms.find_map(|form| Some((form, name.split_once(form)?)))?;
        let &(.., kind, size) = ELEMENTS
            .iter()
            .find(|(prefixes, ..)| lists(prefixes, prefix))?;
        let lengths = match form {
            "vec" => vec![lengths],
            "quat" if lengths.is_empty() => vec!["4"],
            "mat" if lengths.contains('x') => lengths.split('x').collect(),
            "mat" => vec![lengths, lengths],
            _ => return None,
        };
        let lengths: Option<Vec<_>> = lengths.iter().map(|length| length.parse().ok()).collect();
        self.glm_layout(&lengths?, kind, size, qualifier)
    }

    /// `vec<3, float>`, `mat<4, 3, float, glm::aligned_highp>` or `qua<float>`.
    pub fn glm_instance(&mut self, template: &str, arguments: &[Entity]) -> Option<Layout> {
        let mut lengths = Vec::from_iter((template == "qua").then_some(4));
        let mut types = Vec::new();
        for argument in arguments {
            match argument {
                Entity::Constant(Ok(length)) => lengths.push(length.number.try_into().ok()?),
                Entity::Type(given) => types.push(given),
                _ => return None,
            }
        }
        let scalar = types.first()?.layout.as_ref().ok()?.lone_number()?;
        let qualifier = types.get(1).map_or("defaultp", |given| &given.spelling);
        self.glm_layout(
            &lengths,
            scalar.kind,
            scalar.size,
            qualifier.rsplit(':').next()?,
        )
    }

    /// `lengths` are a vector's components, or a matrix's columns and rows.
    fn glm_layout(
        &mut self,
        lengths: &[u8],
        kind: ScalarKind,
        size: u8,
        qualifier: &str,
    ) -> Option<Layout> {
        let is_aligned = match qualifier.split('_').next()? {
            "defaultp" => self.aligns_glm,
            "aligned" => true,
            "packed" | "highp" | "mediump" | "lowp" => false,
            _ => return None,
        };
        let vector = |length| {
            let packed = with_constructors(Layout::vector(kind, size, length));
            if is_aligned {
                packed.aligned_whole()
            } else {
                packed
            }
        };
        let layout = match *lengths {
            [length @ 1..=4] => vector(length),
            [columns @ 2..=4, rows @ 2..=4] => vector(rows).array(Some(columns.into())).ok()?,
            _ => return None,
        };
        self.has_default_glm |= qualifier == "defaultp";
        Some(layout)
    }
}
