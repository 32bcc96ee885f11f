//! dxlens in a build: `dxlens.toml`, `--emit` run after run, baselines and SARIF.

use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use serde_json::{Value, json};

use crate::support::{Ran, command, fixture};

const SCALE: &str = "cli/scale.dxil";
const TWO_ENTRIES: &str = "cli/two-entries.dxil";
/// Needs `subgroups`, and has debug info.
const WAVE_SUM: &str = "library/wave-sum.dxil";
const WIDE_ATOMICS: &str = "cli/wide-atomics.dxil";
const VERTEX: &str = "linking/fitted.vs_6_0.dxil";
const PIXEL: &str = "linking/fitted.ps_6_0.dxil";

struct Project(tempfile::TempDir);

impl Project {
    fn with(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, from)| project.copy(name, from));
        project
    }

    fn at(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn copy(&self, name: &str, from: &str) {
        self.write(name, fs::read(fixture(from)).unwrap());
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.at(name).parent().unwrap()).unwrap();
        fs::write(self.at(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.at(name)).unwrap()
    }

    fn remove(&self, name: &str) {
        fs::remove_file(self.at(name)).unwrap();
    }

    fn run(&self, line: &str) -> Ran {
        command().current_dir(self.0.path()).args(line.split_whitespace()).output().unwrap().into()
    }

    fn outputs(&self) -> String {
        let entries = fs::read_dir(self.at("out")).unwrap();
        let mut names: Vec<_> =
            entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
        names.retain(|name| !name.starts_with('.'));
        names.sort();
        names.join(" ")
    }
}

#[test]
fn the_nearest_project_sets_options_by_glob_and_flags_win() {
    let names = ["a.dxil", "waves/b.dxil", "waves/deep/c.dxil", "waves/not.dxil", "own/d.dxil"];
    let project = Project::with(&names.map(|name| (name, WAVE_SUM)));
    let text = "version = 1\nprofile = 'browser'\n\
        [[shaders]]\nmatch = 'waves/**/*.dxil'\nfeatures = ['subgroups']\n\
        [[shaders]]\nmatch = ['*/not.dxil']\nfeatures = []\n";
    project.write("own/dxlens.toml", "version = 1");
    let statuses = |flags: &str| {
        let lines = project.run(&format!("check {} --json {flags}", names.join(" "))).json();
        lines.iter().map(|it| &it["status"].as_str().unwrap()[..1]).collect::<String>()
    };
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n").replace('/', "\\"));
    let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [&utf16, windows.as_bytes(), text.as_bytes()] {
        project.write("dxlens.toml", bytes);
        assert_eq!(statuses(""), "rooro");
    }
    assert_eq!(statuses("--config dxlens.toml"), "roorr");
    for flags in ["--profile native", "--feature all", "--no-config"] {
        assert_eq!(statuses(flags), "ooooo", "{flags}");
    }
    project.run("translate a.dxil").exits(1).says("missing-feature");
    project.run("info waves/../a.dxil").exits(0).prints("refused under browser");
    project.run("run a.dxil").exits(1).prints("not run");
}

#[test]
fn a_backslash_that_toml_takes_for_an_escape_gets_a_hint() {
    let project = Project::with(&[("a.dxil", SCALE)]);
    project.write("dxlens.toml", "version = 1\npdb-paths = [\"C:\\Users\"]");
    project.run("translate a.dxil").exits(2).says("dxlens.toml:2").says("in single quotes");
}

#[test]
fn a_mistake_in_the_project_is_reported_at_its_line() {
    let project = Project::with(&[("sub/a.dxil", SCALE)]);
    for (text, line, reason) in [
        ("profil = 'browser'", 2, "unknown key `profil`"),
        ("\nprofile = 'phone'", 3, "profile: unknown profile `phone`"),
        ("relaxed = 1", 2, "relaxed: expected true or false"),
        ("limits = 'absent.json'", 2, "limits: cannot read"),
        ("root-signature = 'dxlens.toml'", 2, ""),
        ("profile = 'browser'\nfeatures = ['shader-f64']", 3, "`shader-f64` is an extension"),
        ("[formats]\na = 'r8unorm'\ns0 = 'r8unorm'", 4, "formats.s0: s0 is a sampler"),
        ("[bindings]\na = [1]", 3, "bindings.a: expected [group, binding]"),
        ("[[shaders]]\nplain = true", 2, "[[shaders]] needs `match`"),
        ("[[shaders]]\nmatch = 'a**'", 3, "`a**` is no glob"),
        ("[[link]]\nvertex = 'a'", 2, "[[link]] needs `pixel`"),
        ("\n\nplain = = true", 4, ""),
    ] {
        project.write("sub/dxlens.toml", format!("version = 1\n{text}\n"));
        project.run("check .").exits(2).says(&format!("dxlens.toml:{line}: {reason}"));
    }
    project.write("sub/dxlens.toml", "version = 2");
    project.run("info sub/a.dxil").exits(2).says("reads only `version = 1`");
    project.run("info sub/a.dxil --config absent.toml").exits(2).says("cannot read absent.toml");
}

#[test]
fn a_project_of_version_1_sets_formats_and_links_a_pair() {
    let project = Project::with(&[
        ("dxlens.toml", "released/project/version-1.toml"),
        ("scale.dxil", SCALE),
        ("sky.vs.dxil", VERTEX),
        ("sky.ps.dxil", PIXEL),
    ]);
    project.run("info scale.dxil").exits(0).prints("rgba8unorm").prints("256 bytes");
    let line = "check . --emit out --manifest";
    project.run(line).exits(0).prints("(pixel), linked as sky").says("checked 3 files: 3 ok");
    let scale = "scale.main.json scale.main.wgsl";
    let all = format!("{scale} sky.pixel.json sky.pixel.wgsl sky.vertex.json sky.vertex.wgsl");
    assert_eq!(project.outputs(), all);
    assert_eq!(
        serde_json::from_str::<Value>(&project.read("out/sky.pixel.json")).unwrap()["version"],
        1
    );
    assert_eq!(project.run("check sky.ps.dxil --json").exits(0).json().len(), 2);

    project.remove("sky.vs.dxil");
    project.run(line).exits(2).says("it is named at dxlens.toml:23");
    assert_eq!(project.outputs(), all);
    project.copy("sky.vs.dxil", VERTEX);
    project.copy("sky.ps.dxil", "linking/stranger.dxil");
    project.run(line).exits(1).prints("blocked by link-");
    assert_eq!(project.outputs(), scale);

    project.run("translate scale.dxil -o x.wgsl --manifest").exits(0);
    assert_eq!(project.read("x.json"), project.read("out/scale.main.json"));
    project.run("translate scale.dxil -o x.json --manifest").exits(2);
}

#[test]
fn emit_leaves_unchanged_files_alone_and_removes_only_its_stale_ones() {
    let project = Project::with(&[
        ("in/edited.dxil", SCALE),
        ("in/gone.dxil", SCALE),
        ("in/lib.dxil", TWO_ENTRIES),
        ("other/kept.dxil", SCALE),
    ]);
    project.write("out/mine.wgsl", "mine");
    project.run("check in other --emit out").exits(0);
    let (all, first) = (project.outputs(), project.at("out/lib.first.wgsl"));
    fs::File::options()
        .write(true)
        .open(&first)
        .unwrap()
        .set_modified(SystemTime::UNIX_EPOCH)
        .unwrap();
    project.write("out/edited.main.wgsl", "edited");
    for name in ["in/edited.dxil", "in/gone.dxil", "other/kept.dxil"] {
        project.remove(name);
    }
    for narrowed in ["in --entry first", "in --find second", "in/lib.dxil"] {
        project.run(&format!("check {narrowed} --emit out")).exits(0);
        assert_eq!(project.outputs(), all, "{narrowed}");
    }
    project.run("check in --emit out").exits(0).says("removed 1 stale output").says("was edited");
    assert_eq!(project.outputs(), all.replace("gone.main.wgsl ", ""));
    assert_eq!(first.metadata().unwrap().modified().unwrap(), SystemTime::UNIX_EPOCH);

    project.write("in/lib.dxil", "");
    project.run("check in --emit out").exits(2);
    assert!(first.exists());
    project.copy("in/lib.dxil", WIDE_ATOMICS);
    project.run("check in --emit out --profile browser").exits(1);
    assert_eq!(project.outputs(), "edited.main.wgsl kept.main.wgsl mine.wgsl");
}

#[test]
fn no_input_takes_over_the_name_of_another() {
    let project = Project::with(&[("in/b/x.dxil", WAVE_SUM), ("in/c/x.dxil", SCALE)]);
    let emitted = |line: &str| {
        let lines = project.run(&format!("check {line} --emit out --json")).json();
        let names = lines.iter().map(|it| it["emitted"].as_str().map_or("-", |it| &it[4..]));
        names.collect::<Vec<_>>().join(" ")
    };
    assert_eq!(emitted("in --profile browser"), "- x.main.2.wgsl");
    project.copy("in/a/x.dxil", SCALE);
    assert_eq!(emitted("in"), "x.main.3.wgsl x.main.wgsl x.main.2.wgsl");
    assert_eq!(emitted("./in/a/../c/x.dxil"), "x.main.2.wgsl");
}

#[test]
fn a_ledger_of_version_1_is_followed_and_a_bad_one_is_kept() {
    const LEDGER: &str = "out/.dxlens-ledger";
    let project =
        Project::with(&[("in/a.dxil", SCALE), (LEDGER, "released/project/ledger-1.json")]);
    project.write("out/a.main.wgsl", "old");
    let good = project.read(LEDGER);
    for bad in ["{", r#"{"version": 2}"#, &good.replace("\"a.main\"", "\"../a.main\"")] {
        project.write(LEDGER, bad);
        project.run("check in --emit out").exits(2).says(".dxlens-ledger");
        assert_eq!(project.read(LEDGER), bad);
    }
    project.write(LEDGER, good);
    project.run("check in --emit out").exits(0);
    assert_eq!(project.outputs(), "a.main.2.wgsl");
}

#[test]
fn a_baseline_accepts_known_refusals_only() {
    let project = Project::with(&[("in/sum.dxil", WAVE_SUM), ("in/scale.dxil", SCALE)]);
    let check =
        |more: &str| project.run(&format!("check --profile browser --baseline known.json {more}"));
    check("in").exits(2).says("--update-baseline makes it");
    check("in --update-baseline").exits(0).says("now lists 1 refusal");
    let released = fs::read_to_string(fixture("released/project/baseline-1.json")).unwrap();
    assert_eq!(project.read("known.json"), released);
    check("in/scale.dxil --update-baseline").exits(0).says("now lists 1 refusal");
    check("in").exits(0).prints("known").says("1 in the baseline");
    check("in --feature all").exits(0).says("mended: in/sum.dxil: main");
    check("in --sarif known.json").exits(2).says("would overwrite the input");

    project.copy("in/sum.dxil", WIDE_ATOMICS);
    check("in").exits(1).says("no-int64-atomics");
    project.remove("in/sum.dxil");
    check("in --update-baseline").exits(0).says("now lists 0 refusals");
}

#[test]
fn a_refusal_names_its_feature_and_its_line_of_hlsl() {
    let project = Project::with(&[("in/sum.dxil", WAVE_SUM), ("in/scale.dxil", SCALE)]);
    let line = "check in --profile browser";
    let found =
        project.run(&format!("{line} --json --find finding:subgroups --sarif a.sarif")).json();
    let [Value::Object(record)] = &found[..] else { panic!("{found:?}") };
    let (finding, source) = (&record["findings"][0], &record["findings"][0]["source"]);
    assert_eq!(finding["needs"], "subgroups");
    let hlsl = fs::read_to_string(fixture("library/wave-sum.hlsl")).unwrap();
    let number = hlsl.lines().position(|line| line.contains("WaveActiveSum")).unwrap() + 1;
    assert_eq!(source["line"], number);
    let info = project.run("info in/sum.dxil --profile browser --json").json();
    assert_eq!(info[0]["entries"][0]["findings"][0], *finding);
    let ran = project.run("run in/sum.dxil --profile browser --json").json();
    assert_eq!(ran[0]["findings"][0]["source"], *source);

    let sarif: Value = serde_json::from_str(&project.read("a.sarif")).unwrap();
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!(sarif["runs"][0]["tool"]["driver"]["rules"][0]["id"], result["ruleId"]);
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(place["region"], json!({"startLine": number, "startColumn": source["column"]}));
    assert!(place["artifactLocation"]["uri"].as_str().unwrap().ends_with("wave-sum.hlsl"));

    let position = format!("wave-sum.hlsl:{number}:{}", source["column"]);
    let quiet = project.run(line).exits(1).prints("blocked by missing-feature: subgroups");
    let quiet = quiet.says(&format!("{position}: error[missing-feature]"));
    assert_eq!(quiet.says("1  missing-feature: subgroups").stderr.lines().count(), 4);
    project.run(&format!("{line} --verbose")).says(&position).says("at bit").says("note[");
}

#[test]
fn a_verdict_tells_of_a_harness_and_of_a_wave_size() {
    let project =
        Project::with(&[("h.dxil", "harness/hull.dxil"), ("w.dxil", "targets/wave-size.dxil")]);
    let ran = project.run("check .").exits(0).says("1 ok, 1 ok in a harness");
    ran.prints("(hull), harnessed").prints("needs waves of 64 lanes");
    assert_eq!(project.run("check h.dxil --json").json()[0]["harnessed"], true);
}
