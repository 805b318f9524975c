//! clspv leaves its blocks and bindings nameless. This names them after what is passed there.

use rustc_hash::FxHashMap;

use super::program::Program;
use crate::bytes::Result;
use crate::model::{Arg, ArgMapping, BufferKind, Member, Module};

/// A set and a binding, or none for the push constants.
type Descriptor = Option<(u32, u32)>;

/// Something that is passed in a descriptor, or in some bytes of a block.
#[derive(Clone, PartialEq)]
pub struct Claim {
    name: String,
    descriptor: Descriptor,
    /// Offset and size. Absent if it takes the whole descriptor.
    bytes: Option<(u64, u64)>,
    is_implicit: bool,
}

impl Claim {
    pub fn implicit(name: String, mapping: &ArgMapping, size: Option<u64>) -> Self {
        Self {
            name,
            descriptor: mapping.set.zip(mapping.binding),
            bytes: mapping.offset.zip(size),
            is_implicit: true,
        }
    }

    pub fn of_argument(arg: &Arg) -> Option<Self> {
        Some(Self {
            is_implicit: false,
            ..Self::implicit(arg.name.clone()?, arg.mapping.as_ref()?, arg.size)
        })
    }
}

/// Claims by kernel, where `None` stands for all kernels, and by descriptor.
#[derive(Default)]
pub struct Claims(FxHashMap<(Option<usize>, Descriptor), Vec<Claim>>);

impl Claims {
    pub fn add(&mut self, kernel: Option<usize>, claim: Claim) {
        self.0
            .entry((kernel, claim.descriptor))
            .or_default()
            .push(claim);
    }

    fn get(&self, kernel: Option<usize>, descriptor: Descriptor) -> &[Claim] {
        self.0.get(&(kernel, descriptor)).map_or(&[], Vec::as_slice)
    }

    /// Names the module's bindings, blocks and members. `focus` is the kernel on view, if any.
    pub fn apply(
        &self,
        program: &Program<'_>,
        focus: Option<usize>,
        module: &mut Module,
    ) -> Result<()> {
        let all: Vec<usize> = (0..module.kernels.len()).collect();
        for binding in &mut module.bindings {
            let claims = self.agreed(
                program,
                binding.set.zip(binding.binding),
                &binding.used_by,
                focus,
            )?;
            name_whole(&claims, &mut binding.name);
        }
        for buffer in &mut module.constant_buffers {
            let descriptor = buffer.set.zip(buffer.binding);
            if descriptor.is_some() || buffer.kind == BufferKind::PushConstant {
                let claims = self.agreed(
                    program,
                    descriptor,
                    buffer.used_by.as_ref().unwrap_or(&all),
                    focus,
                )?;
                name_whole(&claims, &mut buffer.name);
                name_members(program, &claims, 0, &mut buffer.members)?;
            }
        }
        Ok(())
    }

    /// Kernels can pass different arguments in one block. The kernel on view decides, or else all
    /// users must agree.
    fn agreed(
        &self,
        program: &Program<'_>,
        descriptor: Descriptor,
        users: &[usize],
        focus: Option<usize>,
    ) -> Result<Vec<&Claim>> {
        let focus = focus.filter(|focus| users.contains(focus));
        let common = self.get(None, descriptor);
        let own = match focus.or(users.first().copied()) {
            Some(kernel) => self.get(Some(kernel), descriptor),
            None => &[],
        };
        let comparisons = users.len().saturating_mul(own.len());
        program.spend(comparisons.saturating_add(common.len()))?;
        let agrees = |&user: &usize| self.get(Some(user), descriptor) == own;
        if focus.is_some() || users.iter().all(agrees) {
            Ok(own.iter().chain(common).collect())
        } else {
            Ok(common.iter().collect())
        }
    }
}

/// Names a nameless descriptor after what takes all of it.
fn name_whole(claims: &[&Claim], name: &mut Option<String>) {
    if name.is_none() {
        *name = claims
            .iter()
            .find(|claim| claim.bytes.is_none())
            .map(|claim| claim.name.clone());
    }
}

/// clspv can split an argument into words, which become `region`, `region+4` and so on.
fn name_members(
    program: &Program<'_>,
    claims: &[&Claim],
    base: u64,
    members: &mut [Member],
) -> Result<()> {
    for member in members {
        program.spend_on_many(claims.len())?;
        let offset = base.saturating_add(member.offset);
        let holder = claims.iter().find_map(|claim| {
            let (start, size) = claim.bytes?;
            let inside = offset.checked_sub(start)?;
            (inside.checked_add(member.size?)? <= size).then_some((claim, inside))
        });
        match holder {
            Some((claim, inside)) => {
                program.spend_on_many(claim.name.len())?;
                member.name.get_or_insert_with(|| match inside {
                    0 => claim.name.clone(),
                    _ => format!("{}+{inside}", claim.name),
                });
                member.implicit = claim.is_implicit;
            }
            None if member.dimensions.is_empty() => {
                name_members(program, claims, offset, &mut member.members)?
            }
            None => (),
        }
    }
    Ok(())
}
