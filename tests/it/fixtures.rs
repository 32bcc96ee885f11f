//! Runs every `fixtures/**/NAME.yaml` on `NAME.dxil`, or on `NAME.TARGET.dxil` for each stage.
//!
//! Each runs under both profiles, with and without `--plain`. A comment line in the description
//! changes that: `# profiles: native` or `# flags: --feature all`. `# adapter: recent` leaves it to
//! the ignored test. `DXLENS_FIXTURES` narrows the tests to the paths that hold its text.

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::support::{Ran, command, files_under, fixture, stages_of};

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
    fn under(&self, profile: &str) -> Ran {
        let mut command = command();
        command.arg("run").args(&self.shaders).arg("--inputs").arg(&self.description);
        command.args(["--profile", profile]).args(&self.flags).output().unwrap().into()
    }

    fn failure(&self) -> Option<String> {
        let mut profile = self.profile.as_str();
        let mut ran = self.under(profile);
        // `native` uses extensions whether or not this adapter has them. It must pass without.
        if profile == "native" && ran.stdout.contains("not run: unsupported") {
            profile = "adapter";
            ran = self.under(profile);
        }
        let (path, flags) = (self.description.display(), self.flags.join(" "));
        (ran.status != Some(0))
            .then(|| format!("{path} --profile {profile} {flags}\n{}{}", ran.stderr, ran.stdout))
    }
}

#[test]
fn every_fixture_gives_its_results() {
    run_all(false);
}

#[test]
#[ignore = "needs an adapter with ray queries: run under scripts/with-lavapipe"]
fn every_fixture_for_a_recent_adapter_gives_its_results() {
    run_all(true);
}

fn run_all(is_recent: bool) {
    let only = std::env::var("DXLENS_FIXTURES").unwrap_or_default();
    let shaders = files_under(&fixture(""), "dxil");
    let descriptions = files_under(&fixture(""), "yaml");
    let chosen = descriptions.iter().filter(|path| path.to_string_lossy().contains(&only));
    let chosen = chosen.filter(|path| {
        directive(&fs::read_to_string(path).unwrap(), "adapter").is_some() == is_recent
    });
    let runs: Vec<_> = chosen.flat_map(|path| runs_of(path, &shaders)).collect();
    assert!(!runs.is_empty(), "no fixture was found");
    let failures: Vec<_> = runs.par_iter().filter_map(Run::failure).collect();
    assert!(
        failures.is_empty(),
        "{}\n{} of {} runs failed",
        failures.join("\n"),
        failures.len(),
        runs.len()
    );
}
