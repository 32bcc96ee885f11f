//! `dxlens.toml` in the window.

use std::fs;

use super::*;

#[test]
fn the_project_is_read_and_choices_are_saved_beside_its_comments() {
    let folder = tempfile::tempdir().unwrap();
    let (shader, project) = (folder.path().join("a.dxil"), folder.path().join("dxlens.toml"));
    fs::copy(path(SCALE), &shader).unwrap();
    let text =
        "# Ours.\r\nversion = 1\r\nprofile = \"browser\" # For the web.\r\nbounds.b0 = 256\r\n";
    fs::write(&project, text).unwrap();
    let mut window = Window::open(&[shader.to_str().unwrap()]);
    assert_eq!(window.file().overrides.bound.values().collect::<Vec<_>>(), [&256]);

    window.click("Features: none");
    window.click("desktop");
    window.click("Draws start at vertex 0 and instance 0");
    window.click("Save to dxlens.toml");
    window.wait_for("Saved to");
    let own = "\n[[shaders]]\nmatch = \"a.dxil\"\nlimits = \"desktop\"\nzero-draw-start = true\n";
    assert_eq!(fs::read_to_string(&project).unwrap(), text.to_owned() + &own.replace('\n', "\r\n"));

    fs::write(&project, "version = 1\nprofil = 2\n").unwrap();
    window.wait_for("dxlens.toml:2: unknown key `profil`");
}
