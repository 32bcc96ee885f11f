//! The compiler's command line.

use std::path::{Path, PathBuf};

/// Options that write files or load code, each with a value. Opening a shader must do neither.
const REACHING_OUT: &[&str] = &["F", "MF", "external", "getprivate", "ftime-trace"];
const REACHING_OUT_ALONE: &[&str] = &["P", "M", "MD"];
/// The lower-case options that may have their value joined to them.
const JOINED: &[&str] = &[
    "denorm",
    "external",
    "force",
    "getprivate",
    "rootsig",
    "setprivate",
    "setrootsig",
    "verifyrootsig",
];

/// The arguments in a first line such as `// dxc -T ps_6_0 -E main`, if it names a target. Double
/// quotes keep spaces. Inputs, outputs and options that load code are left out.
pub fn dxc_arguments_in(source: &str) -> Option<Vec<String>> {
    let line = source.trim_start_matches('\u{feff}').split(['\n', '\r']).next()?;
    let mut words = words(line.trim_start().strip_prefix("//")?).into_iter().peekable();
    words
        .next()
        .filter(|it| ["dxc", "dxc.exe"].iter().any(|name| it.eq_ignore_ascii_case(name)))?;
    let mut arguments = Vec::new();
    while let Some(word) = words.next() {
        let option = word.starts_with(['-', '/']).then(|| word[1..].trim_start_matches('-'));
        let is_input =
            [".hlsl", ".hlsli", ".fx"].iter().any(|it| word.to_lowercase().ends_with(it));
        match option {
            // Apart, `/Files/include` would pass for `/F` with a value.
            Some("I") if let Some(folder) = words.next_if(|it| it.starts_with('/')) => {
                arguments.push(format!("-I{folder}"));
            }
            Some(name) if REACHING_OUT_ALONE.contains(&name) => {}
            Some(name) if REACHING_OUT.iter().any(|it| name.starts_with(it)) => {
                words.next_if(|it| !it.starts_with('-'));
            }
            _ if is_input || word.starts_with('@') => {}
            _ => arguments.push(word),
        }
    }
    take_option(&mut arguments.clone(), 'T').map(|_| arguments)
}

fn words(line: &str) -> Vec<String> {
    let mut is_quoted = false;
    let words = line.split(|c: char| {
        is_quoted ^= c == '"';
        c.is_whitespace() && !is_quoted
    });
    words.filter(|it| !it.is_empty()).map(|it| it.replace('"', "")).collect()
}

/// Removes `-X VALUE` or `-XVALUE`, and gives the value. The folder in `-I /Tools` is no option.
pub fn take_option(arguments: &mut Vec<String>, letter: char) -> Option<String> {
    let value_of =
        |it: &String| Some(it.strip_prefix(['-', '/'])?.strip_prefix(letter)?.to_owned());
    let is_folder =
        |at: usize| matches!(arguments[..at].last().map(String::as_str), Some("-I" | "/I"));
    let mut options = arguments.iter().enumerate().filter(|&(at, _)| !is_folder(at));
    let (at, joined) = options.find_map(|(at, it)| Some((at, value_of(it)?)))?;
    arguments.remove(at);
    if joined.is_empty() {
        (at < arguments.len()).then(|| arguments.remove(at))
    } else {
        Some(joined)
    }
}

/// The compiler takes `-x.hlsl` for an option, and `/Data/x.hlsl` for `/D` with a value. Other
/// absolute paths stay as they are, since debug info keeps them.
pub fn unlike_an_option(path: &Path) -> PathBuf {
    let is_like_one = |rest: &&Path| {
        let rest = rest.to_string_lossy();
        !rest.starts_with(char::is_lowercase) || JOINED.iter().any(|it| rest.starts_with(it))
    };
    match path.strip_prefix("/").ok().filter(is_like_one) {
        Some(rest) => Path::new("/.").join(rest),
        None => Path::new(".").join(path),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(source: &str) -> Option<String> {
        dxc_arguments_in(source).map(|it| it.join("|"))
    }

    #[test]
    fn the_first_line_gives_the_arguments() {
        for source in [
            "// dxc -T ps_6_0 -E main\nfloat4 main();",
            "\u{feff}//DXC.exe\t-T ps_6_0  -E main\r\n",
            "// dxc -T ps_6_0 -E main\rfloat4 main();",
            "// dxc -T ps_6_0 lit.hlsl -Fo lit.dxil -E main -Fc/tmp/x -external a.dll -P @more",
        ] {
            assert_eq!(read(source).as_deref(), Some("-T|ps_6_0|-E|main"), "{source}");
        }
        assert_eq!(read("// dxc /Tcs_6_0 -I \"a b\"").as_deref(), Some("/Tcs_6_0|-I|a b"));
        for source in ["", "// dxc is a compiler", "// dxc -T", "\n// dxc -T ps_6_0", "dxc -T ps"] {
            assert_eq!(read(source), None, "{source}");
        }
    }

    #[test]
    fn an_include_folder_is_no_option() {
        let line = "// dxc -I /Files/include /I /Tools /T ps_6_0";
        assert_eq!(read(line).as_deref(), Some("-I/Files/include|-I/Tools|/T|ps_6_0"));
        assert_eq!(read("// dxc -I /Tools"), None);

        let mut arguments = words("-I /Engine/Shaders /Emain");
        assert_eq!(take_option(&mut arguments, 'E').as_deref(), Some("main"));
        assert_eq!(take_option(&mut arguments, 'I').as_deref(), Some("/Engine/Shaders"));
    }

    #[cfg(unix)]
    #[test]
    fn no_path_looks_like_an_option() {
        for (path, passed) in [
            ("/Data/x.hlsl", "/./Data/x.hlsl"),
            ("/external/x.hlsl", "/./external/x.hlsl"),
            ("-x.hlsl", "./-x.hlsl"),
            ("/home/x.hlsl", "/home/x.hlsl"),
        ] {
            assert_eq!(unlike_an_option(Path::new(path)).to_str(), Some(passed));
        }
    }
}
