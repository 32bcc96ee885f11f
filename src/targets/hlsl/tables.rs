//! naga fills a table of constants through a function with a parameter for each element, over which
//! DXC takes minutes. A list in braces takes it no time.

use std::borrow::Cow;

const CALL: &str = " = Constructarray";

pub fn initialise_in_braces(code: &str) -> String {
    let mend = |line: &str| {
        let (declaration, call) = line.strip_prefix("static const ")?.split_once(CALL)?;
        let elements = call.split_once('(')?.1.trim_end().strip_suffix(");")?;
        Some(format!("static const {declaration} = {{ {elements} }};\n"))
    };
    code.split_inclusive('\n').map(|line| mend(line).map_or(line.into(), Cow::Owned)).collect()
}
