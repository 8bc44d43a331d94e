//! `doctor --log`.

use crate::support::{Sandbox, assert_mentions};

const ERROR: &str = "nvcc fatal   : Unsupported gpu architecture 'compute_61'";

fn healthy() -> Sandbox {
    let sandbox = Sandbox::rooted();
    sandbox.parts("13.0").tree("usr/local/cuda");
    sandbox
}

#[test]
fn each_known_error_gives_its_code_and_no_other_error_gives_any() {
    let sandbox = healthy();
    let cases = include_str!("errors.txt").lines().filter(|line| !line.starts_with('#'));
    let is_wrong = |case: &&str| {
        let (code, line) = case.split_once(' ').unwrap();
        sandbox.write("log", format!("building\n{line}\nfailed\n"));
        sandbox.problems("doctor --log log") != Vec::from_iter(Some(code).filter(|code| *code != "-"))
    };
    assert_eq!(Vec::from_iter(cases.filter(is_wrong)), [""; 0]);
}

#[test]
fn a_log_gives_the_same_answer_however_it_was_saved() {
    let (sandbox, text) = (healthy(), format!("‘one’\ntwo\n{ERROR}\n"));
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    let coloured = text
        .replace("gpu", "\x1b[01;31m\x1b[Kgpu\x1b[m")
        .replace("fatal", "\x1b]8;;https://x\x07fatal\x1b]8;;\x1b\\");
    let forms = [
        text.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{text}").into_bytes(),
        utf16(&format!("\u{feff}{text}"), u16::to_le_bytes),
        utf16(&format!("\u{feff}{coloured}"), u16::to_be_bytes),
        utf16(&text, u16::to_le_bytes),
        coloured.into_bytes(),
        text.replace(' ', "\u{a0}").into_bytes(),
        [b"\x80\xff\x1b", text.trim_end().as_bytes()].concat(),
    ];
    sandbox.write("log", &text);
    let expected = sandbox.only("doctor --log log", "gpu-unsupported");
    assert_mentions(&expected, &["log line 3", ERROR]);
    for form in forms {
        sandbox.write("log", &form);
        assert_eq!(sandbox.only("doctor --log log", "gpu-unsupported"), expected, "{}", form.escape_ascii());
    }
    assert_eq!(sandbox.shell("cudafind doctor --log - < log").status, Some(1));
}

#[test]
fn an_error_is_found_wherever_the_reads_divide_it() {
    let sandbox = healthy();
    for (filler, offset) in
        [b'\n', b'x'].into_iter().flat_map(|filler| [5, 30, 50, 500].map(|offset| (filler, offset)))
    {
        sandbox.write("log", [vec![filler; (256 << 10) - offset], ERROR.into(), vec![filler; 9000]].concat());
        assert_mentions(
            sandbox.only("doctor --log log", "gpu-unsupported"),
            &["does not know compute_61\\n"],
        );
    }
}

#[test]
fn a_log_larger_than_memory_allows_is_streamed() {
    let script = format!(
        "ulimit -v 60000; (head -c 70000000 /dev/zero | tr '\\0' '\\n'; echo \"{ERROR}\") | cudafind doctor --log -"
    );
    assert_mentions(healthy().shell(&script).fails(), &["log line 70000001"]);
}

#[test]
fn a_vague_error_gives_way_to_a_telling_one_and_repeats_are_said_once() {
    let sandbox = healthy();
    sandbox.write("log", format!("UnicodeDecodeError: 'ascii' codec\n{}", format!("{ERROR}\n").repeat(100)));
    assert_eq!(
        sandbox.only("doctor --log log", "gpu-unsupported").to_string().matches("log line").count(),
        1
    );
}

#[test]
fn a_removed_component_names_its_successor() {
    let sandbox = healthy();
    sandbox.write("log", "/usr/bin/ld: cannot find -lnvToolsExt");
    assert_mentions(
        sandbox.only("doctor --log log", "missing-component"),
        &["removed in CUDA 12.9", "nvtx3"],
    );
}

#[test]
fn a_log_that_is_unrecognised_or_unreadable_says_so() {
    let sandbox = healthy();
    sandbox.write("log", "error[E0308]: mismatched types\n");
    assert_mentions(sandbox.run("doctor --log log").succeeds(), &["note[log-unrecognised]"]);
    sandbox.shell("mkfifo fifo; truncate -s 1T sparse").succeeds();
    assert_mentions(sandbox.run("doctor --log fifo").succeeds(), &["note[log-unrecognised]"]);
    assert_mentions(
        sandbox.shell(&format!("cudafind doctor --log <(echo \"{ERROR}\")")).fails(),
        &["gpu-unsupported"],
    );
    for path in ["absent", "usr", "sparse", "/dev/zero"] {
        assert_mentions(sandbox.run(&format!("doctor --log {path}")).fails(), &["cannot read"]);
    }
}
