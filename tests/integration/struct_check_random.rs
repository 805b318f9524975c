//! Random blocks against their right host structs, and against those with one member changed.
//!
//! The blocks follow "Offset and Stride Assignment" in the Vulkan specification. The C compiler
//! lays out the hosts, and asserts that the right ones have the blocks' offsets.

use std::process::Command;

use fastrand::Rng;
use itertools::Itertools;
use kernscope::answers::block::Block;
use kernscope::answers::struct_check::{Comparison, Question, Verdict};
use kernscope::bytes::Region;
use kernscope::format::declarations::Abi;
use kernscope::format::host_types::HostTypes;
use kernscope::model::{Buffer, Dimension, Member, Scalar, ScalarKind};

use crate::support::folder;

const CASES: usize = 600;
const NUMBERS: [Number; 5] = [
    Number::new("float", ScalarKind::Float, 4),
    Number::new("int", ScalarKind::Signed, 4),
    Number::new("double", ScalarKind::Float, 8),
    Number::new("short", ScalarKind::Signed, 2),
    Number::new("unsigned char", ScalarKind::Unsigned, 1),
];
const MISLEADING_NAMES: [&str; 6] = ["pad", "padding", "reserved", "unused", "dummy", "filler"];

#[derive(Clone, Copy, PartialEq)]
struct Number {
    c_type: &'static str,
    kind: ScalarKind,
    size: u64,
}

impl Number {
    const fn new(c_type: &'static str, kind: ScalarKind, size: u64) -> Self {
        Self { c_type, kind, size }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Packing {
    Std140,
    Std430,
    Scalar,
}

#[derive(Clone)]
enum Element {
    Vector(Number, u64),
    Struct(Vec<Field>),
}

#[derive(Clone)]
struct Field {
    gpu_name: String,
    host_name: String,
    element: Element,
    lengths: Vec<u64>,
    /// Replaces the alignment that the packing gives it.
    alignment: Option<u64>,
}

struct Generator {
    random: Rng,
    /// How the host names the member that the GPU calls by the first name. The second is unrelated.
    rename: fn(&str, &str) -> String,
    names: usize,
}

impl Generator {
    fn fields(&mut self, depth: u32) -> Vec<Field> {
        let count = self.random.usize(2..=MISLEADING_NAMES.len());
        let names = &MISLEADING_NAMES[..count];
        names.iter().map(|name| self.field(depth, name)).collect()
    }

    fn field(&mut self, depth: u32, misleading_name: &str) -> Field {
        self.names += 1;
        let mut gpu_name = format!("item{}x", self.names);
        let other_name = format!("other{}x", self.names);
        if self.random.u8(..6) == 0 {
            gpu_name = misleading_name.into();
        }
        let element = if depth < 2 && self.random.u8(..6) == 0 {
            Element::Struct(self.fields(depth + 1))
        } else {
            // Mostly floats, since members of one type are the easiest to confuse.
            let number = NUMBERS[self.random.usize(..12).saturating_sub(7)];
            Element::Vector(number, self.random.u64(..6).max(2) - 1)
        };
        let rank = self.random.usize(..7).saturating_sub(4);
        Field {
            host_name: (self.rename)(&gpu_name, &other_name),
            gpu_name,
            element,
            lengths: (0..rank).map(|_| self.random.u64(2..5)).collect(),
            alignment: None,
        }
    }
}

impl Packing {
    fn element_alignment(self, element: &Element) -> u64 {
        match element {
            Element::Vector(number, _) if self == Self::Scalar => number.size,
            Element::Vector(number, components) => number.size * components.next_power_of_two(),
            Element::Struct(fields) => {
                let alignments = fields.iter().map(|field| self.alignment(field));
                self.extended(alignments.max().unwrap())
            }
        }
    }

    fn alignment(self, field: &Field) -> u64 {
        let own = self.element_alignment(&field.element);
        let usual = if field.lengths.is_empty() {
            own
        } else {
            self.extended(own)
        };
        field.alignment.unwrap_or(usual)
    }

    fn extended(self, alignment: u64) -> u64 {
        if self == Self::Std140 {
            alignment.max(16)
        } else {
            alignment
        }
    }

    /// The members with their offsets, and where the last one ends.
    fn members(self, fields: &[Field]) -> (Vec<Member>, u64) {
        let mut members = Vec::new();
        let mut end = 0_u64;
        for field in fields {
            let mut member = self.member(field);
            member.offset = end.next_multiple_of(self.alignment(field));
            end = member.offset + member.size.unwrap();
            members.push(member);
        }
        (members, end)
    }

    fn member(self, field: &Field) -> Member {
        let mut member = Member {
            name: Some(field.gpu_name.clone()),
            ..Member::default()
        };
        let mut size = match &field.element {
            Element::Vector(number, components) => {
                member.scalar = Some(Scalar {
                    kind: number.kind,
                    size: number.size as u8,
                    components: *components as u8,
                });
                number.size * components
            }
            Element::Struct(fields) => {
                let (members, end) = self.members(fields);
                member.members = members;
                end.next_multiple_of(self.element_alignment(&field.element))
            }
        };
        member.element_size = Some(size);
        for &length in field.lengths.iter().rev() {
            let stride = size.next_multiple_of(self.array_alignment(field));
            size = stride * length;
            let length = Some(length);
            member.dimensions.insert(0, Dimension { length, stride });
        }
        member.size = Some(size);
        member
    }

    fn array_alignment(self, field: &Field) -> u64 {
        self.extended(self.element_alignment(&field.element))
    }

    fn c_struct(self, fields: &[Field]) -> String {
        let members = fields.iter().map(|field| self.c_member(field)).join(" ");
        format!(
            "{{ {members} }} __attribute__((aligned({})))",
            self.extended(1)
        )
    }

    fn c_member(self, field: &Field) -> String {
        let name = &field.host_name;
        let lengths = field
            .lengths
            .iter()
            .map(|length| format!("[{length}]"))
            .join("");
        let declaration = match &field.element {
            Element::Struct(fields) => format!("struct {} {name}{lengths}", self.c_struct(fields)),
            Element::Vector(number, 1) if lengths.is_empty() => format!("{} {name}", number.c_type),
            Element::Vector(number, components) if lengths.is_empty() => {
                format!("{} {name}[{components}]", number.c_type)
            }
            Element::Vector(number, components) => format!(
                "struct {{ _Alignas({}) {} value[{components}]; }} {name}{lengths}",
                self.array_alignment(field),
                number.c_type
            ),
        };
        format!("_Alignas({}) {declaration};", self.alignment(field))
    }
}

/// Changes one member so that bytes move. Gives the names that the headline may blame.
fn mutate(fields: &mut [Field], packing: Packing, random: &mut Rng) -> Option<Vec<String>> {
    let (before, _) = packing.members(fields);
    let index = random.usize(..fields.len());
    let is_last = index + 1 == fields.len();
    let field = &mut fields[index];
    let mut blamed = vec![field.gpu_name.clone(), field.host_name.clone()];
    let change = random.u8(..5);
    match (&mut field.element, change) {
        (Element::Struct(inner), 0 | 1) => return mutate(inner, packing, random),
        (Element::Vector(number, _), 0) => {
            *number = random
                .choice(NUMBERS)
                .filter(|other| other.size != number.size)?;
        }
        (_, 2) => *field.lengths.first_mut()? += 1,
        (Element::Vector(_, components @ 2..), 1) => *components -= 1,
        (_, 3) if !is_last && before[index].size != before[index + 1].size => {
            fields.swap(index, index + 1);
            blamed.push(fields[index].host_name.clone());
        }
        (_, 4) if !before[index].offset.is_multiple_of(64) => field.alignment = Some(64),
        _ => return None,
    }
    let (after, _) = packing.members(fields);
    let extent = |member: &Member| (member.offset, member.size);
    let has_moved = !before.iter().map(extent).eq(after.iter().map(extent));
    // What both sides call padding may have any size, as long as the data stays in place.
    let is_resized_padding = MISLEADING_NAMES.contains(&blamed[0].as_str()) && change < 3;
    (has_moved && !is_resized_padding).then_some(blamed)
}

struct Case {
    block: Block,
    source: String,
    blamed: Vec<String>,
}

fn case(number: usize) -> Case {
    let renames: [fn(&str, &str) -> String; 3] = [
        |name, _| name.into(),
        |name, _| format!("m_{name}"),
        |_, other| other.into(),
    ];
    let packing = [Packing::Std140, Packing::Std430, Packing::Scalar][number / 3 % 3];
    let mut generator = Generator {
        random: Rng::with_seed(number as u64),
        rename: renames[number % 3],
        names: 0,
    };
    let fields = generator.fields(0);
    let (members, size) = packing.members(&fields);
    let mut source = format!(
        "struct Right{number} {} right{number};\n",
        packing.c_struct(&fields)
    );
    for (field, member) in fields.iter().zip(&members) {
        let offset = format!(
            "__builtin_offsetof(struct Right{number}, {})",
            field.host_name
        );
        source += &format!("_Static_assert({offset} == {}, \"\");\n", member.offset);
    }
    let (wrong, blamed) = loop {
        let mut wrong = fields.clone();
        if let Some(blamed) = mutate(&mut wrong, packing, &mut generator.random) {
            break (wrong, blamed);
        }
    };
    source += &format!(
        "struct Wrong{number} {} wrong{number};\n",
        packing.c_struct(&wrong)
    );
    let block = Block::of_buffer(&Buffer {
        name: Some("block".into()),
        size: Some(size),
        members,
        ..Buffer::default()
    });
    Case {
        block,
        source,
        blamed,
    }
}

fn compare(case: &Case, host_struct: String, host: &HostTypes<'_>) -> Comparison {
    let question = Question {
        blocks: vec![case.block.clone()],
        part: Some("block".into()),
        host_struct: Some(host_struct),
    };
    question.answer(host).unwrap().comparison
}

#[test]
fn a_right_struct_passes_and_a_changed_member_is_named_whatever_members_are_called() {
    let cases: Vec<_> = (0..CASES).map(case).collect();
    for (batch, cases) in cases.chunks(20).enumerate() {
        let source = cases.iter().map(|case| &case.source).join("");
        let folder = folder(&[("hosts.c", source.into_bytes())]);
        let mut compiler = Command::new("cc");
        compiler.args(["-g", "-c", "hosts.c"]).current_dir(&folder);
        assert!(compiler.status().unwrap().success());
        let object = std::fs::read(folder.path().join("hosts.o")).unwrap();
        let check_all = |host: &HostTypes<'_>| {
            for (number, case) in (20 * batch..).zip(cases) {
                let right = compare(case, format!("Right{number}"), host);
                assert_eq!(
                    right.verdict(),
                    Verdict::Matches,
                    "{}\n{}",
                    right.headline(),
                    case.source
                );
                let wrong = compare(case, format!("Wrong{number}"), host);
                let said = format!("{} {}", wrong.headline(), wrong.explanations().join(" "));
                assert_eq!(wrong.verdict(), Verdict::Differs, "{said}\n{}", case.source);
                let is_named = case.blamed.iter().any(|name| said.contains(name));
                assert!(is_named, "{:?}: {said}\n{}", case.blamed, case.source);
            }
            Ok(())
        };
        HostTypes::read(Region::from(&object[..]), Abi::SystemV, check_all).unwrap();
    }
}
