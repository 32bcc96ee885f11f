//! naga wraps a mesh or task shader in an entry point that it gets wrong wherever the shader itself
//! takes its index in the group, or a lane's index. The wrapper's parameters are written anew here.

const GROUP_INDEX: &str = " : SV_GroupIndex";

/// `entry` is the wrapper, and the last function.
pub fn mend_wrapper(code: &str, entry: &str) -> Option<String> {
    let header = format!("\nvoid {entry}(");
    let (before, rest) = code.rsplit_once(&header)?;
    let (own, body) = rest.split_once(") {\n")?;
    let signature =
        before.lines().rfind(|line| line.starts_with("void ") || line.starts_with("uint3 "))?;
    let (function, taken) = signature.split_once(' ')?.1.strip_suffix(')')?.split_once('(')?;
    let taken: Vec<_> = taken.split(", ").collect();

    let passed_on = taken.iter().copied().filter(|it| !it.starts_with("in "));
    let outputs = own.split(", ").filter(|it| it.starts_with("out ") || it.starts_with("in "));
    let parameters = passed_on.chain(outputs).collect::<Vec<_>>().join(", ");
    let arguments = taken.iter().copied().map(name_of).collect::<Vec<_>>().join(", ");
    let (start, call) = body.split_once(&format!(" {function}("))?;
    let (_, end) = call.split_once(");")?;

    let index = taken.iter().find(|it| it.ends_with(GROUP_INDEX))?;
    let before = without_second_index(before, name_of(taken.first()?), name_of(index));
    Some(format!("{before}{header}{parameters}) {{\n{start} {function}({arguments});{end}"))
}

fn name_of(declaration: &str) -> &str {
    let unbound = declaration.split(" : ").next().unwrap_or(declaration);
    unbound.rsplit(' ').next().unwrap_or(unbound)
}

/// The struct of inputs, where there is one, must not repeat the parameter `index`.
fn without_second_index(code: &str, inputs: &str, index: &str) -> String {
    let is_member =
        |line: &&str| line.strip_suffix(';').is_some_and(|it| it.ends_with(GROUP_INDEX));
    let Some(member) = code.lines().find(is_member) else { return code.to_owned() };
    let read = format!("{inputs}.{}", name_of(member));
    code.replacen(&format!("{member}\n"), "", 1).replace(&read, index)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_index_is_taken_once() {
        let code = "uint3 _main(uint i : SV_GroupIndex)\n{\n}\n\
            void main(uint i : SV_GroupIndex, uint i : SV_GroupIndex) {\n    uint3 n = _main(i, i);\n}";
        assert_eq!(
            mend_wrapper(code, "main").unwrap(),
            "uint3 _main(uint i : SV_GroupIndex)\n{\n}\n\
            void main(uint i : SV_GroupIndex) {\n    uint3 n = _main(i);\n}"
        );
    }

    #[test]
    fn a_struct_of_inputs_is_passed_on() {
        let code = "struct In {\n    uint i_1 : SV_GroupIndex;\n};\n\
            void _main(In given, in Data data, uint at : SV_GroupIndex)\n{\n    f(given.i_1);\n}\n\
            void main(uint lane, uint at : SV_GroupIndex, out indices uint3 t[1], in payload Data data) {\n    \
            _main(given, data, at);\n}";
        assert_eq!(
            mend_wrapper(code, "main").unwrap(),
            "struct In {\n};\n\
            void _main(In given, in Data data, uint at : SV_GroupIndex)\n{\n    f(at);\n}\n\
            void main(In given, uint at : SV_GroupIndex, out indices uint3 t[1], in payload Data data) {\n    \
            _main(given, data, at);\n}"
        );
    }
}
