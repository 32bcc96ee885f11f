//! Between the elements of a signature and the varying that holds their whole register: a `float4`,
//! or a `uint4` of bits if it is flat.

use super::signature::{Packed, vector_name};

const LANES: &str = "xyzw";

/// The varying. `read` spells the value of one row.
pub fn gather(rows: &[Packed], is_flat: bool, read: impl Fn(&str) -> String) -> String {
    let (mut parts, mut filled) = (Vec::new(), 0);
    for Packed { place, first, component } in rows {
        parts.extend((filled..*first).map(|_| "0".to_owned()));
        let value = read(&place.text);
        parts.push(match is_flat && component.is_float() {
            true => format!("asuint(({}){value})", vector_name("float", place.columns)),
            false => value,
        });
        filled = first + place.columns;
    }
    parts.extend((filled..4).map(|_| "0".to_owned()));
    format!("{}4({})", if is_flat { "uint" } else { "float" }, parts.join(", "))
}

/// One row, out of `varying`.
pub fn pick(varying: &str, row: &Packed, is_flat: bool) -> String {
    let lanes = LANES.chars().skip(row.first as usize).take(row.place.columns as usize);
    let value = format!("{varying}.{}", String::from_iter(lanes));
    if is_flat && row.component.is_float() { format!("asfloat({value})") } else { value }
}
