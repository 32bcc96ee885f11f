use super::*;
use crate::container::FourCc;

/// One line, with `@offset` for each member and `/stride` for each array and matrix.
fn describe(layout: &Layout) -> String {
    match layout {
        Layout::Struct { members, .. } => {
            let member = |m: &Member| format!("{}@{} {}", m.name, m.offset, describe(&m.layout));
            format!("{{{}}}", members.iter().map(member).collect::<Vec<_>>().join(", "))
        }
        Layout::Array { element, count, stride } => {
            format!("[{count}/{stride}]{}", describe(element))
        }
        Layout::Matrix { stride, .. } => format!("{}/{stride}", layout.type_name()),
        _ => layout.type_name(),
    }
}

#[track_caller]
fn check(fixture: &Fixture, resource: &str, expected: &str) {
    let layout = fixture.reflection[fixture.named(resource)].layout.as_ref().unwrap();
    assert_eq!(describe(layout), expected);
}

const LIGHT: &str = "{position@0 float3, range@12 float, cone@16 float2}";
const DERIVED: &str = "{Base@0 {id@0 uint}, uv@4 float2}";

#[test]
fn constant_buffers_pack_into_rows() {
    for (name, on, after) in [("layouts-min-precision", 28, 288), ("layouts-native", 24, 278)] {
        let expected = format!(
            "{{record@0 {{a@0 half, b@8 double, c@16 uint16_t3, on@{on} bool, \
             by_column@32 float2x3/16, by_row@80 row_major float2x3/16, lights@112 [2/32]{LIGHT}, \
             derived@176 {DERIVED}, grid@192 [2/48][3/16]float, last@276 half}}, \
             after@{after} half}}"
        );
        check(&Fixture::open(name), "Frame", &expected);
    }
}

#[test]
fn structured_buffers_pack_tightly() {
    for (name, on) in [("layouts-min-precision", 28), ("layouts-native", 24)] {
        let [by_column, by_row, lights, derived, grid, last] =
            [4, 28, 52, 100, 112, 136].map(|n| on + n);
        let expected = format!(
            "{{a@0 half, b@8 double, c@16 uint16_t3, on@{on} bool, \
             by_column@{by_column} float2x3/8, by_row@{by_row} row_major float2x3/12, \
             lights@{lights} [2/24]{LIGHT}, derived@{derived} {DERIVED}, \
             grid@{grid} [2/12][3/4]float, last@{last} half}}"
        );
        check(&Fixture::open(name), "records", &expected);
    }
}

#[test]
fn every_form_of_declaration_has_a_layout() {
    for name in ["layouts-min-precision", "layouts-native"] {
        let fixture = Fixture::open(name);
        check(&fixture, "Placed", "{high@36 float, low@8 int2}");
        check(&fixture, "lamps", LIGHT);
        check(&fixture, "Table", "{first@0 uint, pairs@16 [4/16]float2}");
        check(&fixture, "$Globals", "{holder@0 {scale@0 float}, loose@4 float}");
        check(&fixture, "triples", "uint3");
        check(&fixture, "matrices", "float3x2/12");
        check(&fixture, "bits", "{@0 uint, rest@4 float}");
    }
}

#[test]
fn typed_resources_have_their_declared_element() {
    let fixture = Fixture::open("layouts-native");
    for (name, element) in
        [("target", "unorm float2"), ("doubles", "double"), ("holder.held", "float")]
    {
        assert_eq!(fixture.reflection[fixture.named(name)].element.unwrap().to_string(), element);
    }
}

#[test]
fn a_stripped_shader_has_no_names_or_layouts() {
    let Fixture { program, reflection, .. } = Fixture::open("pixel");
    for (id, _) in program.resources.iter() {
        assert_eq!((&reflection[id].name, &reflection[id].layout), (&None, &None));
    }
    assert_eq!(reflection.damage, [""; 0]);
}

#[test]
fn debug_info_stands_in_for_damaged_reflection() {
    let bytes = Fixture::bytes("layouts-min-precision");
    let mut container = Container::parse(&bytes).unwrap();
    let stat = container.parts.iter_mut().find(|part| part.fourcc == FourCc::STAT).unwrap();
    stat.bytes = &stat.bytes[..100];
    let fixture = Fixture::read(&container);
    check(&fixture, "lamps", LIGHT);
    let [damage] = fixture.reflection.damage.as_slice() else { panic!("not one message") };
    assert!(damage.starts_with("the STAT part is unreadable: at byte"), "{damage}");
}
