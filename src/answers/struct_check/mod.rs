//! A host's struct beside the GPU's layout: which struct is meant, and where the two first differ.

mod compare;
mod comparison;
mod members;
mod names;
mod pairing;
mod parts;
mod reasons;
mod regroup;
mod shape;
mod suggest;

pub use compare::compare;
pub use comparison::{Comparison, Difference, Doubt, Row, Side, Unchecked, Verdict};
pub use names::suggests_padding;

use serde::{Deserialize, Serialize};

use self::parts::{Part, parts};
use self::suggest::{Choice, Suggester};
use crate::answers::block::{Block, is_same_name, plain_name};
use crate::bytes::{Error, Result};
use crate::format::declarations::Declarations;
use crate::format::host_types::{HostStruct, HostTypes};
use crate::model::Member;
use crate::text::{counted, listed, nearest};

const MOST_CANDIDATES: usize = 300;
const MOST_RIVALS: usize = 8;
const MOST_NAMESAKES: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    /// The blocks of one kernel, or one buffer.
    pub blocks: Vec<Block>,
    /// The label of a block or of a struct within one. The likeliest, if absent.
    pub part: Option<String>,
    /// The likeliest, if absent.
    pub host_struct: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub parts: Vec<String>,
    /// The host's structs, each with a word on its size, likeliest first. There may be more.
    pub candidates: Vec<(String, String)>,
    pub struct_count: usize,
    /// Why there is no verdict, and what to do. The comparison then only shows the guess.
    pub refusal: Option<String>,
    pub comparison: Comparison,
}

impl Question {
    pub fn answer(&self, host: &HostTypes<'_>) -> Result<Answer> {
        let parts = parts(&self.blocks);
        if parts.is_empty() {
            return Err(Error::unsupported(
                "the GPU's file records no layout here to compare it with",
            ));
        }
        let structs = self.eligible_structs(host);
        let suggester = Suggester::new(&parts, &structs);
        let wanted_part = self.wanted_part(&parts)?;
        let wanted_structs = self.wanted_structs(&structs, host)?;
        let ranked = suggester.ranked(&wanted_structs, wanted_part);
        let mut choice = *ranked.first().ok_or_else(|| match host.declarations() {
            Some(_) => Declarations::lacking_structs(),
            None => Error::unsupported("it describes no struct"),
        })?;
        let mut others = Vec::new();
        if self.host_struct.is_none() && self.part.is_none() {
            choice = suggester.outermost(choice);
            others = suggester.namesakes_beside(choice);
        }
        let mut comparison = compare_choice(choice, &parts, host)?;
        let is_guessed_signature = choice.host.is_signature && self.host_struct.is_none();
        if is_guessed_signature
            && comparison.first_difference.is_none()
            && let Some(launch) = suggester.launch_struct(choice)
        {
            choice = launch;
            comparison = compare_choice(launch, &parts, host)?;
        }
        // One argument that matches must not hide another that does not.
        for other in others {
            let other_comparison = compare_choice(other, &parts, host)?;
            if comparison.first_difference.is_none() && other_comparison.first_difference.is_some()
            {
                choice = other;
                comparison = other_comparison;
            }
        }
        let refusal = if self.host_struct.is_some() || is_guessed_signature {
            None
        } else {
            refusal(&comparison, &suggester.rivals(choice), &parts, host)?
        };
        let all_structs: Vec<_> = structs.iter().collect();
        Ok(Answer {
            parts: parts.iter().map(|part| part.block.label.clone()).collect(),
            candidates: candidates(&suggester.ranked(&all_structs, wanted_part), choice.host),
            struct_count: structs.len(),
            refusal,
            comparison,
        })
    }

    /// A header declares many functions. Only the kernel's own counts, or one that the user names.
    fn eligible_structs(&self, host: &HostTypes<'_>) -> Vec<HostStruct> {
        let owners = self.blocks.iter().map(|block| block.owner.as_str());
        let names = owners.chain(self.host_struct.as_deref()).map(plain_name);
        let is_eligible = |own: &&HostStruct| {
            !own.is_signature
                || host.structs.len() == 1
                || self.host_struct.as_ref() == Some(&own.name)
                || names.clone().any(|name| name == own.local_name)
        };
        host.structs.iter().filter(is_eligible).cloned().collect()
    }

    fn wanted_part(&self, parts: &[Part]) -> Result<Option<usize>> {
        let Some(typed) = &self.part else {
            return Ok(None);
        };
        let labels = || parts.iter().map(|part| &*part.block.label);
        if let Some(index) = labels().position(|label| is_same_name(typed, label)) {
            return Ok(Some(index));
        }
        let labels = listed(&nearest(typed, labels()));
        Err(Error::usage(format_args!(
            "the GPU's layout has no struct {typed}; the nearest: {labels}"
        )))
    }

    fn wanted_structs<'a>(
        &self,
        structs: &'a [HostStruct],
        host: &HostTypes<'_>,
    ) -> Result<Vec<&'a HostStruct>> {
        let Some(typed) = &self.host_struct else {
            return Ok(structs.iter().collect());
        };
        let typed = typed.trim().trim_start_matches("struct ");
        let mut found = Vec::new();
        found.extend(
            structs
                .iter()
                .filter(|host| is_same_name(typed, &host.name)),
        );
        if found.is_empty() {
            found.extend(
                structs
                    .iter()
                    .filter(|host| is_same_name(typed, plain_name(&host.name))),
            );
        }
        if found.is_empty() {
            let names = listed(&nearest(typed, structs.iter().map(|host| &*host.name)));
            let reason = match host.declarations() {
                Some(_) => "one in a function is not read, and a template needs an alias",
                None => "a compiler describes only those in use",
            };
            return Err(Error::usage(format_args!(
                "the host's file has no struct {typed} ({reason}); the nearest: {names}"
            )));
        }
        Ok(found)
    }
}

/// Why a struct that was chosen by its shape alone gets no verdict. A mismatch stands if every
/// rival has one too.
fn refusal(
    comparison: &Comparison,
    rivals: &[Choice<'_>],
    parts: &[Part],
    host: &HostTypes<'_>,
) -> Result<Option<String>> {
    if rivals.is_empty() {
        return Ok(None);
    }
    let name = &comparison.host.name;
    if comparison.first_difference.is_none() {
        return Ok(Some(format!(
            "{name} has the right shape, but no name in common"
        )));
    }
    let mut all_differ = rivals.len() <= MOST_RIVALS;
    for &rival in rivals.iter().take(MOST_RIVALS) {
        all_differ &= rival.host.size.is_some()
            && compare_choice(rival, parts, host)?
                .first_difference
                .is_some();
    }
    Ok((!all_differ).then(|| format!("{name} is the likeliest, but has no name in common")))
}

fn compare_choice(choice: Choice<'_>, parts: &[Part], host: &HostTypes<'_>) -> Result<Comparison> {
    let part = &parts[choice.part];
    let mut layout = host.layout(choice.host)?;
    if choice.host.is_signature {
        place_parameters(&mut layout, &part.block);
    }
    let mut comparison = compare(&part.block, &choice.host.name, &layout);
    if let Some(declarations) = host.declarations() {
        // A mismatch's headline has no provisos, but a missing macro may be its cause.
        let sentences = match comparison.first_difference {
            Some(_) => &mut comparison.notes,
            None => &mut comparison.provisos,
        };
        sentences.extend_from_slice(&declarations.assumptions);
        comparison.notes.extend_from_slice(&declarations.notes);
    }
    if let Some(parent) = part.parent {
        let outer = &parts[parent].block;
        if outer.content.members.len() > 1 {
            let proviso = format!("The rest of {} was not compared.", outer.label);
            comparison.provisos.push(proviso);
        }
    }
    comparison
        .notes
        .extend(namesakes_note(&host.structs, choice.host));
    Ok(comparison)
}

/// A signature has no offsets of its own, so its parameters go where the GPU's compiler put them.
/// They stay as in a struct if the two lists cannot be paired.
fn place_parameters(signature: &mut Member, payload: &Block) {
    // Without a name, a struct would count as anonymous, and its members as parameters.
    for (index, parameter) in signature.members.iter_mut().enumerate() {
        parameter
            .name
            .get_or_insert_with(|| format!("parameter {index}"));
    }
    let members = payload.content.members.iter();
    let declared: Vec<_> = members.filter(|member| !member.implicit).collect();
    if declared.len() != signature.members.len() {
        return;
    }
    for (parameter, &in_order) in signature.members.iter_mut().zip(&declared) {
        let namesake = declared
            .iter()
            .find(|argument| payload.is_reordered && argument.name == parameter.name);
        parameter.offset = namesake.unwrap_or(&in_order).offset;
    }
    signature.size = payload.declared_size().or(payload.content.size);
}

/// Names the host's other definitions of the chosen struct's name, if there are any.
fn namesakes_note(structs: &[HostStruct], chosen: &HostStruct) -> Option<String> {
    let namesakes: Vec<_> = structs
        .iter()
        .filter(|other| other.name != chosen.name && other.declared_name == chosen.declared_name)
        .take(MOST_NAMESAKES)
        .map(|other| other.name.clone())
        .collect();
    if namesakes.is_empty() {
        return None;
    }
    Some(format!(
        "The host defines this name in more than one way: see {}.",
        listed(&namesakes)
    ))
}

/// The names and sizes of the likeliest structs. The chosen one is always among them.
fn candidates(ranked: &[Choice<'_>], chosen: &HostStruct) -> Vec<(String, String)> {
    let likeliest = ranked.iter().take(MOST_CANDIDATES);
    let others = likeliest
        .map(|choice| choice.host)
        .filter(|host| host.name != chosen.name);
    let structs = [chosen].into_iter().chain(others);
    let size = |host: &HostStruct| match host.size {
        _ if host.is_signature => "signature".into(),
        Some(size) => counted(size, "byte"),
        None => "not laid out".into(),
    };
    structs
        .map(|host| (host.name.clone(), size(host)))
        .collect()
}
