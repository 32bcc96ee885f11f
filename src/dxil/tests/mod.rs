//! The model, read from the shaders in `fixtures/model`.

mod program;
mod reflection;

use super::*;
use crate::bitcode::{self, Module};
use crate::container::Container;

struct Fixture {
    module: Module,
    program: Program,
    reflection: Reflection,
}

impl Fixture {
    fn bytes(name: &str) -> Vec<u8> {
        std::fs::read(format!("{}/fixtures/model/{name}.dxil", env!("CARGO_MANIFEST_DIR"))).unwrap()
    }

    fn open(name: &str) -> Self {
        Self::read(&Container::parse(&Self::bytes(name)).unwrap())
    }

    fn read(container: &Container) -> Self {
        let module = bitcode::read_program(&container.program().unwrap()).unwrap();
        let program = Program::read(&module).unwrap();
        let reflection = Reflection::read(container, &module, &program);
        Self { module, program, reflection }
    }

    fn entry(&self, name: &str) -> &EntryPoint {
        self.program.entry_points.iter().find(|entry| entry.name == name).unwrap()
    }

    fn at(&self, register: &str) -> Option<&Resource> {
        let resources = &self.program.resources;
        resources.by_register(register.parse().unwrap()).map(|id| &resources[id])
    }

    fn named(&self, name: &str) -> ResourceId {
        let mut ids = self.program.resources.iter().map(|(id, _)| id);
        ids.find(|id| self.reflection[*id].name.as_deref() == Some(name)).unwrap()
    }
}
