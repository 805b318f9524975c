//! Reading back what the real tools print of known bytes, as people paste it.

use std::path::PathBuf;
use std::process::Command;

use fastrand::Rng;
use kernscope::dump::{Dump, Reading};

use crate::support::{corpus, read, temporary_file, utf16};

fn texts_in(folder: &str) -> Vec<(PathBuf, String)> {
    let entries = std::fs::read_dir(corpus(folder)).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    let texts = paths.filter(|path| path.extension().is_some_and(|extension| extension == "txt"));
    texts
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
        .collect()
}

#[track_caller]
fn dump(text: &str) -> Dump {
    Dump::read(text.as_bytes(), None).unwrap_or_else(|error| panic!("{error} in:\n{text}"))
}

#[track_caller]
fn refusal(text: &str) -> String {
    Dump::read(text.as_bytes(), None)
        .expect_err(text)
        .to_string()
}

#[test]
fn every_tool_gives_the_same_bytes_however_its_text_is_pasted() {
    let bytes = read("dumps/bytes.bin");
    let texts = texts_in("dumps");
    assert_eq!(texts.len(), 40);
    for (path, text) in texts {
        let indented: String = text.lines().map(|line| format!("    {line}\n")).collect();
        let variants = [
            text.clone().into_bytes(),
            text.trim().into(),
            format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
            utf16(&text),
            format!("me@host:~/run$ ./show args.bin\n{text}me@host:~/run$ ").into(),
            format!("(cuda-gdb) show\n{text}\n(cuda-gdb)").into(),
            format!("```console\nkernarg:\n{indented}```\n").into(),
        ];
        for variant in variants {
            let dump = Dump::read(&variant, None);
            let context = String::from_utf8_lossy(&variant);
            assert_eq!(
                dump.map(|dump| dump.bytes),
                Ok(bytes.clone()),
                "{path:?}:\n{context}"
            );
        }
    }
}

#[test]
fn only_text_that_leaves_something_open_has_doubts() {
    let texts = texts_in("dumps").into_iter();
    let doubted = texts.filter(|(_, text)| !dump(text).doubts.is_empty());
    let mut names: Vec<_> = doubted
        .map(|(path, _)| path.file_name().unwrap().to_owned())
        .collect();
    names.sort();
    assert_eq!(
        names,
        ["gdb-print.txt", "od-An-v-tx4.txt", "python-list.txt"]
    );
}

/// Short lengths, runs of zeros, and bytes that look like the dump itself.
#[test]
fn od_is_read_back_at_any_length() {
    let mut random = Rng::with_seed(1);
    let alphabets: [&[u8]; 3] = [
        b"\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x01",
        b"03 af.|<>*#",
        b"\0\x7f\x80\xffA",
    ];
    for round in 0..60 {
        let alphabet = alphabets[round % alphabets.len()];
        let length = random.usize(1..80);
        let bytes: Vec<_> = (0..length)
            .map(|_| *random.choice(alphabet).unwrap())
            .collect();
        let file = temporary_file(&bytes);
        for flags in [
            "-tx1",
            "-tx2",
            "-Ax -tx1z",
            "-Ax -tx4z",
            "-Ad -tx8",
            "-b",
            "-o",
        ] {
            let mut od = Command::new("od");
            let output = od.args(flags.split(' ')).arg(file.path()).output().unwrap();
            let text = format!(
                "$ od {flags}\n{}",
                String::from_utf8(output.stdout).unwrap()
            );
            assert_eq!(dump(&text).bytes, bytes, "{text}");
        }
    }
}

#[test]
fn other_ways_to_write_bytes_are_read() {
    // struct.pack("<fi", 1.5, -2)
    let bytes = [0x00, 0x00, 0xc0, 0x3f, 0xfe, 0xff, 0xff, 0xff];
    for text in [
        "0000C03FFEFFFFFF",
        "00-00-C0-3F-FE-FF-FF-FF",
        "kernarg: 0 0 c0 3f fe ff ff ff",
        "00 00 c0 3f  # scale\nfe ff ff ff  // n",
        "0x3fc00000 0xfffffffe",
        "0x3fc00000, 0xfffffffe,",
        "[00, 00, c0, 3f, fe, ff, ff, ff]",
        "// 11.15.0\n#pragma once\nconst uint32_t code[] = {\n\t0x3fc00000u, /* n */ -2 };",
        "#if 0\nmov r0 {1}, \"x\"\n#endif\nconst BYTE g_main[] =\n{ 0, 0, 192, 63, 254, 255, 255, 255 };",
        "static const unsigned long long data[1] = {0xfffffffe3fc00000ULL};",
        "const ARGS: [u16; 4] = [0, 0x3fc0, 65534, 0xffff];",
        ">>> words\narray([1069547520,         -2], dtype=int32)",
        "$3 = {0x3fc00000, 0xfffffffe}",
        "bytes.fromhex('0000c03f fe ff ff ff')",
        "b'0000c03ffeffffff'",
        "char args[] = \"\\0\\0\\300?\"\n  \"\\xfe\\xff\\xff\\xff\";",
        "\\x00\\x00\\xc0\\x3f\\xfe\\xff\\xff\\xff",
        "0x7ffd10 <ns::Args<int, 2>::all+16>:\t0x3fc00000\t0xfffffffe",
        "000000a1`b2c3d4e0  00 00 c0 3f-fe ff ff ff  ...?....",
        "00000000: \x1b[1;37m0000\x1b[0m c03f feff ffff  ...?....",
        "00000000: 0000\u{a0}c03f feff ffff ...?....",
    ] {
        assert_eq!(dump(text).bytes, bytes, "{text}");
    }
    assert_eq!(
        dump("float a[2] = {1.5f};").bytes,
        [0, 0, 0xc0, 0x3f, 0, 0, 0, 0]
    );
}

#[test]
fn an_open_byte_order_or_grouping_is_named_and_can_be_chosen() {
    let chosen = |text: &str, reading| {
        assert!(dump(text).doubts[0].contains("ambiguous"), "{text}");
        assert!(dump(text).alternatives.contains(&reading), "{text}");
        let dump = Dump::read(text.as_bytes(), Some(reading)).unwrap();
        assert_eq!(dump.doubts, [""; 0]);
        dump.bytes
    };
    assert_eq!(
        chosen("00000080 00000001", Reading::Bytes),
        [0, 0, 0, 0x80, 0, 0, 0, 1]
    );
    assert_eq!(chosen("0001 0203", Reading::Words(None)), [1, 0, 3, 2]);
    assert_eq!(chosen("{1, 2}", Reading::Words(Some(2))), [1, 0, 2, 0]);
    assert!(dump("0000 0001\n0002 0003").doubts[0].contains("as an address"));
    // Nothing in the column of text tells `xxd -e` from `xxd -g4`, but the command does.
    let row = "00000000: 00000080  ....";
    assert_eq!(chosen(row, Reading::Bytes), [0, 0, 0, 0x80]);
    assert_eq!(dump(&format!("$ xxd -g4 a\n{row}")).bytes, [0, 0, 0, 0x80]);
    assert_eq!(dump(&format!("$ xxd -e a\n{row}")).bytes, [0x80, 0, 0, 0]);
}

#[test]
fn raw_bytes_are_not_taken_for_text() {
    // The integer -257 starts as UTF-16 does, and the float 0.2 is not UTF-8.
    for bytes in [
        &[0xff, 0xfe, 0xff, 0xff][..],
        &[0xcd, 0xcc, 0x4c, 0x3e],
        b"12\0\0",
    ] {
        assert_eq!(Dump::read(bytes, None).unwrap().bytes, bytes);
    }
    assert_eq!(
        Dump::read(b"1234", Some(Reading::Raw)).unwrap().bytes,
        b"1234"
    );
}

#[test]
fn what_cannot_be_read_gets_its_line_and_cause() {
    for (_, text) in texts_in("dumps/refused") {
        assert!(refusal(&text).starts_with("line "), "{text}");
    }
    let xxd = String::from_utf8(read("dumps/xxd.txt")).unwrap();
    let without_third: Vec<_> = xxd
        .lines()
        .filter(|line| !line.starts_with("00000020"))
        .collect();
    for (text, words) in [
        (
            &*without_third.join("\n"),
            "line 3: its address, 00000030, does not follow",
        ),
        (&xxd.replace("2722", "27g2"), "line 2: “27g2” is not hex"),
        (&xxd.replace("2722", "272"), "line 2: “272” has 3 digits"),
        ("$ cat a\n\n0000 c03", "line 3: “c03” has 3 digits"),
        ("Here it is\n00 01", "line 1: “Here” is not hex"),
        (
            "0x10:\t0x01\n0x11:\tCannot access memory at address 0x11",
            "line 2: the debugger could not",
        ),
        ("0x4020:\t16\t32\t64\t10", "line 1: its numbers are not hex"),
        (
            "char a[] = {1,\n 256};",
            "line 2: “256” does not fit 8 bits",
        ),
        ("char a[] = {1,\n 2,\n", "line 2: the list is not closed"),
        ("char a[] = {1};\nchar b[] = {2};", "line 2: a second list"),
        ("[1.5, 2]", "declare the type"),
        ("b'\\x00' * 16", "line 1: “*” follows the string"),
        ("b'\\x00\\x0", "line 1: “\\x0” starts with no byte"),
        ("$1 = \"\\000\\020\"", "use print/x"),
        ("0000000 00 00\n*\n7777777777776", "limit of 16 MiB"),
        ("{0 <repeats 99999999999 times>}", "limit of 16 MiB"),
        ("(gdb) x/4xw p\n", "it holds no bytes"),
    ] {
        assert!(refusal(text).contains(words), "{}", refusal(text));
    }
}

#[test]
fn megabytes_are_read_in_any_shape() {
    let mut random = Rng::with_seed(2);
    let bytes: Vec<_> = std::iter::repeat_with(|| random.u8(..))
        .take(1 << 19)
        .collect();
    let spelled = |each: fn(&u8) -> String| bytes.iter().map(each).collect::<String>();
    for text in [
        spelled(|byte| format!("{byte:02x}")),
        spelled(|byte| format!("{byte:02x} ")),
        format!(
            "char a[] = {{{}}};",
            spelled(|byte| format!("{byte:#x},\n"))
        ),
        format!("b'{}'", spelled(|byte| format!("\\x{byte:02x}"))),
    ] {
        assert!(dump(&text).bytes == bytes);
    }
}

#[test]
fn decimal_numbers_are_never_taken_for_hex_in_silence() {
    // As od and hexdump print bytes whose numbers are all equally long.
    for (command, rows) in [
        ("od -tu1", "0000000  10  20  30  40\n0000004"),
        ("od -t u1", "0000000 100 120 130 140\n0000004"),
        ("od -An -i", "  1065353216  1073741824"),
        ("od -An --format=d1", "   10   20   30   40"),
    ] {
        let message = refusal(&format!("$ {command} args.bin\n{rows}"));
        assert!(
            message.starts_with("line 2: the command above prints decimal"),
            "{message}"
        );
        assert!(
            dump(rows).doubts.concat().contains("could be decimal"),
            "{rows}"
        );
    }
    for hex in ["$ od -An -tx1 args.bin\n 10 20", "10 20 00", "10 2a"] {
        assert_eq!(dump(hex).doubts, [""; 0], "{hex}");
    }
}

#[test]
fn a_dump_whose_lines_all_look_like_prompts_says_so() {
    let message = refusal("\n> 00000000: 0010 0044\n> 00000004: 3a7f 0000");
    assert!(message.starts_with("line 2: it holds no bytes, only what looks like prompts"));
}
