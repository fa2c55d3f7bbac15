//! The compiled shaders are valid, and lay out shared structs as Rust does.

use std::collections::HashMap;
use std::io::Write;
use std::process::{Command, Stdio};

use rspirv::dr::{Module, Operand};
use rspirv::spirv::{Decoration, Op};

#[test]
fn every_shader_passes_spirv_val() {
    for (name, words) in farfield_shaders::ALL {
        let mut validator = Command::new("spirv-val")
            .args(["--target-env", "vulkan1.3", "-"])
            .stdin(Stdio::piped())
            .spawn()
            .expect("spirv-val, from the package spirv-tools");
        validator.stdin.take().unwrap().write_all(bytemuck::cast_slice(words)).unwrap();
        assert!(validator.wait().unwrap().success(), "{name}");
    }
}

/// A struct's members with their offsets, and the strides of the arrays of it.
type Reflection = (Vec<(String, usize)>, Vec<usize>);

/// Every struct called `name` that is laid out in memory.
fn reflect(module: &Module, name: &str) -> Vec<Reflection> {
    let (mut offsets, mut strides) = (HashMap::new(), HashMap::new());
    for annotation in &module.annotations {
        use Operand::{Decoration as Is, IdRef, LiteralBit32 as Number};
        match annotation.operands[..] {
            [IdRef(id), Number(member), Is(Decoration::Offset), Number(at)] => {
                offsets.insert((id, member), at)
            }
            [IdRef(id), Is(Decoration::ArrayStride), Number(stride)] => strides.insert(id, stride),
            _ => None,
        };
    }
    let names = |op| module.debug_names.iter().filter(move |name| name.class.opcode == op);
    let ids = names(Op::Name).filter(|op| op.operands[1].unwrap_literal_string() == name);
    let ids =
        ids.map(|op| op.operands[0].unwrap_id_ref()).filter(|id| offsets.contains_key(&(*id, 0)));
    let describe = |id| {
        let members =
            names(Op::MemberName).filter(|op| op.operands[0] == Operand::IdRef(id)).map(|op| {
                let offset = offsets[&(id, op.operands[1].unwrap_literal_bit32())];
                (op.operands[2].unwrap_literal_string().to_owned(), offset as usize)
            });
        let arrays = module.types_global_values.iter().filter(|op| {
            op.class.opcode == Op::TypeRuntimeArray && op.operands[0] == Operand::IdRef(id)
        });
        (members.collect(), arrays.map(|op| strides[&op.result_id.unwrap()] as usize).collect())
    };
    ids.map(describe).collect()
}

#[test]
fn shared_structs_have_the_same_members_at_the_same_offsets() {
    let load = |(_, words): &(_, &[u32])| rspirv::dr::load_words(words).unwrap();
    let modules: Vec<_> = farfield_shaders::ALL.iter().map(load).collect();
    for &(name, size, members) in farfield_shaders::shared::LAYOUTS {
        let found: Vec<_> = modules.iter().flat_map(|module| reflect(module, name)).collect();
        assert!(!found.is_empty(), "no shader has {name}");
        for (reflected, strides) in found {
            let reflected: Vec<_> =
                reflected.iter().map(|(name, at)| (name.as_str(), *at)).collect();
            assert_eq!(reflected, members, "{name}");
            assert!(strides.iter().all(|stride| *stride == size), "{name}: {strides:?}");
        }
    }
}
