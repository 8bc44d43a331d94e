//! Real environments, as `scripts/field doctor --snapshots` recorded them. It ran each plan, and the packages then worked.

use crate::support::{Sandbox, problems};
use std::fs::{self, File};
use std::io::read_to_string;

#[test]
fn real_environments_keep_their_verdicts_and_plans() {
    let dir = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/frameworks/environments")).unwrap();
    let mut files: Vec<_> = dir.map(|entry| entry.unwrap().path()).collect();
    files.sort();
    let (sandbox, mut lines) = (Sandbox::new(), Vec::new());
    for file in files {
        let snapshot = read_to_string(flate2::read::GzDecoder::new(File::open(&file).unwrap())).unwrap();
        sandbox.write("machine.json", snapshot);
        let document = sandbox.json("doctor --replay machine.json");
        let items = |key: &str| document[key].as_array().unwrap().iter();
        let name = file.file_name().unwrap().to_str().unwrap().trim_end_matches(".json.gz");
        lines.push(format!("{name}: {:?}", problems(&document)));
        lines.extend(items("packages").map(|package| {
            let words = ["verdict", "name", "version", "reason"].map(|key| package[key].as_str().unwrap());
            format!("  {}", words.join(" ").trim_end())
        }));
        let prefix = document["python"]["path"].as_str().unwrap();
        lines.extend(
            items("plan")
                .map(|step| format!("  $ {}", step["command"].as_str().unwrap().replace(prefix, "ENV"))),
        );
    }
    insta::assert_snapshot!(lines.join("\n"));
}
