//! Seeded random structs, laid out from their text and by clang, for Linux and for Windows.

use std::collections::BTreeMap;

use fastrand::Rng;
use itertools::Itertools;
use kernscope::format::declarations::{Abi, SourceText};
use kernscope::model::Member;

use crate::compilers::{CLANG, run};
use crate::support::folder;

const FAMILIES: u64 = 300;
const STRUCTS_IN_FAMILY: usize = 5;
const PRELUDE: &str = "
    #define LENGTH (1 + 2)
    constexpr int kTwo = 1 << 1;
    enum Plain { A, B = 7 };
    enum class Narrow : unsigned char { C };
    typedef short Pair[2];
    using Callback = void (*)(int, float);
    typedef float Quad __attribute__((vector_size(16)));
    template <typename T, int N = 2> struct Several { T items[N]; char last; };
";
/// With the bits that each has on both targets.
const INTEGERS: [(&str, u32); 9] = [
    ("char", 8),
    ("unsigned char", 8),
    ("bool", 1),
    ("short", 16),
    ("int", 32),
    ("unsigned", 32),
    ("long", 32),
    ("unsigned long long", 64),
    ("Plain", 32),
];
const OTHERS: [&str; 12] = [
    "float",
    "double",
    "long double",
    "wchar_t",
    "const float *",
    "Narrow",
    "Pair",
    "Callback",
    "Quad",
    "Several<double>",
    "Several<Several<short, 1>, kTwo + 1>",
    "char",
];

struct Generator {
    random: Rng,
    members: usize,
    /// The earlier structs of this family, and whether each can be a base.
    earlier: Vec<(String, bool)>,
}

impl Generator {
    fn one_in(&mut self, count: u8) -> bool {
        self.random.u8(..count) == 0
    }

    fn sometimes(&mut self, count: u8, text: &str) -> String {
        if self.one_in(count) { text } else { "" }.into()
    }

    fn name(&mut self) -> String {
        self.members += 1;
        format!("m{}", self.members)
    }

    fn bit_fields(&mut self) -> String {
        let count = self.random.usize(1..5);
        let field = |_| {
            let (integer, bits) = self.random.choice(INTEGERS).unwrap();
            let width = self.random.u32(1..=bits);
            match self.random.u8(..10) {
                0 => format!("{integer} : 0;"),
                1 => format!("{integer} : {width};"),
                _ => format!("{integer} {} : {width};", self.name()),
            }
        };
        (0..count).map(field).join(" ")
    }

    fn data(&mut self, may_hold_structs: bool) -> String {
        let type_name = match self.random.u8(..4) {
            0 if may_hold_structs && !self.earlier.is_empty() => {
                self.random.choice(&self.earlier).unwrap().0.clone()
            }
            1 => self.random.choice(OTHERS).unwrap().into(),
            _ => self.random.choice(INTEGERS).unwrap().0.into(),
        };
        let lengths = self.sometimes(5, "[LENGTH]") + &self.sometimes(9, "[kTwo]");
        let align = 1 << self.random.u8(..6);
        let attribute = self.sometimes(10, &format!(" __attribute__((aligned({align})))"));
        let packed = self.sometimes(20, " __attribute__((packed))");
        let specifier = self.sometimes(30, "alignas(64) ");
        let name = self.name();
        format!("{specifier}{type_name} {name}{lengths}{attribute}{packed};")
    }

    fn member(&mut self) -> String {
        match self.random.u8(..16) {
            0..3 => self.bit_fields(),
            3 => {
                let keyword = self.random.choice(["union", "struct"]).unwrap();
                format!("{keyword} {{ {} {} }};", self.data(false), self.data(false))
            }
            4 => format!("int {}() const {{ return 1 < 2; }} // ;", self.name()),
            5 => format!("static const int {} = 3; /* long x; */", self.name()),
            _ => self.data(true),
        }
    }

    fn record(&mut self, name: &str) -> String {
        let is_union = self.one_in(8);
        let mut bases = self.earlier.clone();
        bases.retain(|(_, can_be_base)| *can_be_base && !is_union && self.random.u8(..5) == 0);
        let bases = bases.iter().map(|(base, _)| base).join(", ");
        let colon = if bases.is_empty() { "" } else { ":" };
        let mut members: Vec<_> = (0..self.random.usize(..6)).map(|_| self.member()).collect();
        members.insert(self.random.usize(..=members.len()), self.data(true));
        match self.random.u8(..12) {
            0 => members.push(format!("{name}();")),
            1 => members.push(format!("{name}() = default;")),
            2 if !is_union => members.push(format!("char {} = 1;", self.name())),
            3 => members.push(format!("protected: char {};", self.name())),
            _ => {}
        }
        let keyword = if is_union { "union" } else { "struct" };
        let specifier = self.sometimes(10, "alignas(64)");
        let packed = self.sometimes(10, "__attribute__((packed))");
        let members = members.join("\n  ");
        self.earlier.push((name.into(), !is_union));
        let text =
            format!("{keyword} {specifier} {name} {colon} {bases} {{\n  {members}\n}} {packed};");
        match self.one_in(5) {
            true => format!(
                "#pragma pack(push, {})\n{text}\n#pragma pack(pop)",
                1 << self.random.u8(..5)
            ),
            false => text,
        }
    }
}

/// Structs that may hold, and derive from, one another.
fn family(seed: u64) -> String {
    let mut generator = Generator {
        random: Rng::with_seed(seed),
        members: 0,
        earlier: Vec::new(),
    };
    let record = |number| generator.record(&format!("S{seed}_{number}"));
    (0..STRUCTS_IN_FAMILY).map(record).join("\n")
}

#[derive(Debug, Default, PartialEq)]
struct Placement {
    size: u64,
    align: u64,
    /// The first bit of each member at any depth but within arrays, with its name.
    members: Vec<(u64, String)>,
}

fn is_generated_name(name: &str) -> bool {
    name.strip_prefix('m')
        .is_some_and(|number| number.parse::<u32>().is_ok())
}

fn add_members(outer: &Member, start: u64, found: &mut Vec<(u64, String)>) {
    for member in &outer.members {
        let offset = start + member.offset;
        if let Some(name) = member.name.clone().filter(|name| is_generated_name(name)) {
            found.push((8 * offset + member.bit_offset.unwrap_or(0), name));
        }
        if member.dimensions.is_empty() {
            add_members(member, offset, found);
        }
    }
}

/// Reads lines such as `4:3-6 | int m2` and `| [sizeof=8, dsize=8, align=4,`.
fn placement_in_dump(dump: &str) -> Option<(String, Placement)> {
    let lines = dump.lines().filter_map(|line| line.split_once('|'));
    let last_word = |text: &str| text.split_whitespace().last().map(String::from);
    let number_after = |key: &str| {
        let digits = dump.split_once(key)?.1.split([',', ']']).next()?;
        digits.parse().ok()
    };
    let mut members = Vec::new();
    for (place, declaration) in lines.clone() {
        if let Some(name) = last_word(declaration).filter(|name| is_generated_name(name)) {
            let mut numbers = place
                .trim()
                .split([':', '-'])
                .map(|number| number.parse::<u64>().unwrap());
            members.push((8 * numbers.next()? + numbers.next().unwrap_or(0), name));
        }
    }
    members.sort();
    let placement = Placement {
        size: number_after("[sizeof=")?,
        align: number_after(" align=")?,
        members,
    };
    Some((last_word(lines.clone().next()?.1)?, placement))
}

fn placements_by_clang(
    clang: &str,
    target: &str,
    families: &[String],
) -> BTreeMap<String, Placement> {
    let names = (0..families.len()).cartesian_product(0..STRUCTS_IN_FAMILY);
    let uses = names
        .map(|(seed, number)| format!("sizeof(S{seed}_{number})"))
        .join(", ");
    let source = format!(
        "{PRELUDE}{}\nunsigned long long sizes[] = {{ {uses} }};",
        families.join("\n")
    );
    let folder = folder(&[("all.cpp", source.into_bytes())]);
    let flags = "-std=c++17 -w -fsyntax-only -Xclang -fdump-record-layouts";
    let output = run(
        folder.path(),
        &format!("{clang} --target={target} {flags} all.cpp"),
    );
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let dumps = String::from_utf8(output.stdout).unwrap();
    dumps
        .split("*** Dumping AST Record Layout")
        .filter_map(placement_in_dump)
        .collect()
}

fn assert_agrees_with_clang(abi: Abi, target: &str) {
    let Some(clang) = &*CLANG else { return };
    let count = std::env::var("KERNSCOPE_STRUCTS").map_or(FAMILIES, |count| count.parse().unwrap());
    let families: Vec<_> = (0..count).map(family).collect();
    let expected = placements_by_clang(clang, target, &families);
    for family in &families {
        let text = format!("{PRELUDE}{family}");
        let declarations = SourceText { text, abi }.read().unwrap();
        assert_eq!(
            declarations.definitions.len(),
            STRUCTS_IN_FAMILY,
            "{family}"
        );
        for definition in &declarations.definitions {
            let found = definition
                .laid_out()
                .unwrap_or_else(|error| panic!("{error}\n{family}"));
            let mut members = Vec::new();
            add_members(&found.member, 0, &mut members);
            members.sort();
            let own = Placement {
                size: found.member.size.unwrap(),
                align: found.align,
                members,
            };
            assert_eq!(
                own, expected[&definition.name],
                "{}\n{family}",
                definition.name
            );
        }
    }
}

#[test]
fn random_structs_lie_as_clang_lays_them_out_for_linux() {
    assert_agrees_with_clang(Abi::SystemV, "x86_64-linux-gnu");
}

#[test]
fn random_structs_lie_as_clang_lays_them_out_for_windows() {
    assert_agrees_with_clang(Abi::Msvc, "x86_64-pc-windows-msvc");
}
