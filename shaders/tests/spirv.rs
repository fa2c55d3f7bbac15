//! The compiled shaders are valid, and lay out shared structs as Rust does.

use std::collections::HashMap;
use std::io::Write;
use std::process::{Command, Stdio};

use farfield_shaders::Shader;
use farfield_shaders::constants::PUSH_BYTES;
use rspirv::dr::{Module, Operand};
use rspirv::spirv::{Decoration, Op, StorageClass};

#[test]
fn every_shader_passes_spirv_val() {
    for Shader { file: name, words } in farfield_shaders::ALL {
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
    let load = |shader: &Shader| rspirv::dr::load_words(shader.words).unwrap();
    let modules: Vec<_> = farfield_shaders::ALL.iter().map(load).collect();
    for (name, size, members) in farfield_shaders::shared::layouts() {
        let members = Vec::from_iter(members.iter().map(|&(name, offset, _)| (name, offset)));
        let found: Vec<_> = modules.iter().flat_map(|module| reflect(module, name)).collect();
        assert!(!found.is_empty(), "no shader has {name}");
        for (reflected, strides) in found {
            let mut reflected: Vec<_> =
                reflected.iter().map(|(name, at)| (name.as_str(), *at)).collect();
            reflected.pop_if(|last| *last == ("zero", PUSH_BYTES as usize - 4));
            assert_eq!(reflected, members, "{name}");
            assert!(strides.iter().all(|stride| *stride == size), "{name}: {strides:?}");
        }
    }
}

/// Lavapipe 22.3 would compile such a shader again at every bind: see `frame.glsl`.
#[test]
fn no_shader_reads_a_uniform_buffer_at_a_constant_offset() {
    let mut reads = 0;
    for Shader { file: name, words } in farfield_shaders::ALL {
        let module = rspirv::dr::load_words(words).unwrap();
        let global = |operand: &Operand| {
            let is_it = |op: &&rspirv::dr::Instruction| {
                op.result_id.map(Operand::IdRef).as_ref() == Some(operand)
            };
            module.types_global_values.iter().find(is_it)
        };
        let is_uniform_buffer = |operand: &Operand| {
            global(operand)
                .is_some_and(|op| op.operands.first() == Some(&StorageClass::Uniform.into()))
        };
        let code = module.functions.iter().flat_map(|function| function.all_inst_iter());
        for op in code.filter(|op| op.operands.iter().any(is_uniform_buffer)) {
            // The operands are the buffer, its member, and the index into that.
            let is_computed = op.operands.get(2).is_some_and(|index| global(index).is_none());
            assert!(op.class.opcode == Op::AccessChain && is_computed, "{name}: {op:?}");
            reads += 1;
        }
    }
    assert!(reads > 0);
}
