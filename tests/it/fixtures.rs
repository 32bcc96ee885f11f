//! Runs every `fixtures/**/NAME.yaml` on `NAME.dxil`, or on `NAME.TARGET.dxil` for each stage.
//!
//! Each runs under both profiles, with and without `--plain`. A comment line in the description
//! changes that: `# profiles: native` or `# flags: --feature all`. `# adapter: recent` leaves it to
//! an ignored test. Another has Dawn execute the browser's runs.
//! `DXLENS_FIXTURES` narrows the tests to the paths that hold its text.

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::support::{Ran, command, files_under, fixture, root, stages_of};

/// What executes the WGSL.
#[derive(Clone, Copy, PartialEq)]
enum Engine {
    Wgpu,
    /// On a driver with ray queries and mesh shaders.
    RecentWgpu,
    Dawn,
}

struct Run {
    description: PathBuf,
    shaders: Vec<PathBuf>,
    profile: String,
    flags: Vec<String>,
}

/// The words after `# key:`.
fn directive(text: &str, key: &str) -> Option<Vec<String>> {
    let comments = text.lines().filter_map(|line| line.trim_start().strip_prefix('#'));
    let words =
        comments.filter_map(|it| it.trim_start().strip_prefix(key)?.strip_prefix(':')).next()?;
    Some(words.split_whitespace().map(str::to_owned).collect())
}

fn runs_of(description: &Path, all_shaders: &[PathBuf]) -> Vec<Run> {
    let text = fs::read_to_string(description).unwrap();
    assert!(text.contains("Results:"), "{} checks nothing", description.display());
    let shaders = stages_of(description, all_shaders);
    let profiles = directive(&text, "profiles").unwrap_or(vec!["native".into(), "browser".into()]);
    assert!(!profiles.is_empty(), "{} names no profile", description.display());
    let flags = directive(&text, "flags").unwrap_or_default();
    let variants = [flags.clone(), [flags, vec!["--plain".into()]].concat()];
    let run = |profile: &String, flags: &Vec<String>| Run {
        description: description.into(),
        shaders: shaders.clone(),
        profile: profile.trim_end_matches(',').into(),
        flags: flags.clone(),
    };
    profiles.iter().flat_map(|profile| variants.iter().map(|flags| run(profile, flags))).collect()
}

impl Run {
    fn under(&self, profile: &str, engine: Engine) -> Ran {
        let mut command = command();
        if engine == Engine::Dawn {
            command.env("DXLENS_DAWN", root().join("scripts/dawn-worker"));
        }
        command.arg("run").args(&self.shaders).arg("--inputs").arg(&self.description);
        command.args(["--profile", profile]).args(&self.flags).output().unwrap().into()
    }

    fn failure(&self, engine: Engine) -> Option<String> {
        let mut profile = self.profile.as_str();
        let mut ran = self.under(profile, engine);
        // `native` uses extensions whether or not this adapter has them. It must pass without.
        if profile == "native" && ran.stdout.contains("not run: unsupported") {
            profile = "adapter";
            ran = self.under(profile, engine);
        }
        let (path, flags) = (self.description.display(), self.flags.join(" "));
        // Mesa 26 counts helper lanes in waves, and the run must say so.
        if engine == Engine::Dawn && ran.stderr.contains("driver gives helper lanes coverage") {
            return None;
        }
        let is_on_engine = engine != Engine::Dawn || ran.stdout.contains("(Dawn on ");
        (ran.status != Some(0) || !is_on_engine)
            .then(|| format!("{path} --profile {profile} {flags}\n{}{}", ran.stderr, ran.stdout))
    }
}

#[test]
fn every_fixture_gives_its_results() {
    run_all(Engine::Wgpu);
}

#[test]
#[ignore = "needs an adapter with ray queries: run under scripts/with-lavapipe"]
fn every_fixture_for_a_recent_adapter_gives_its_results() {
    run_all(Engine::RecentWgpu);
}

#[test]
#[ignore = "needs Node, and a driver that Dawn accepts: run under scripts/with-lavapipe"]
fn every_fixture_for_a_browser_gives_its_results_on_dawn() {
    run_all(Engine::Dawn);
}

fn run_all(engine: Engine) {
    let only = std::env::var("DXLENS_FIXTURES").unwrap_or_default();
    let shaders = files_under(&fixture(""), "dxil");
    let descriptions = files_under(&fixture(""), "yaml");
    let chosen = descriptions.iter().filter(|path| path.to_string_lossy().contains(&only));
    let chosen = chosen.filter(|path| {
        let is_recent = directive(&fs::read_to_string(path).unwrap(), "adapter").is_some();
        engine == Engine::Dawn || is_recent == (engine == Engine::RecentWgpu)
    });
    let mut runs: Vec<_> = chosen.flat_map(|path| runs_of(path, &shaders)).collect();
    if engine == Engine::Dawn {
        runs.retain(|run| run.profile == "browser" && !run.flags.contains(&"--plain".into()));
    }
    assert!(!runs.is_empty(), "no fixture was found");
    let failures: Vec<_> = runs.par_iter().filter_map(|run| run.failure(engine)).collect();
    assert!(
        failures.is_empty(),
        "{}\n{} of {} runs failed",
        failures.join("\n"),
        failures.len(),
        runs.len()
    );
}
