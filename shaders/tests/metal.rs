//! Every shader that an Apple device gets can be translated to Metal by SPIRV-Cross, as its driver does.
//! Metal's own compiler is not at hand, so what it is known to reject is looked for in the SPIR-V.

use std::collections::HashMap;
use std::fs;
use std::process::Command;

use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{Capability, Decoration, Op, Word};

/// Apple's devices have neither mesh shaders nor 64-bit atomics under Vulkan.
fn runs_on_apple(module: &Module) -> bool {
    let lacking = [Capability::MeshShadingEXT, Capability::Int64Atomics].map(Operand::from);
    !module.capabilities.iter().any(|declared| lacking.contains(&declared.operands[0]))
}

/// Specialization constants become Metal's function constants, which the driver sets after the
/// translation. So one translation holds the code of every variant of a shader.
fn translate(words: &[u32], options: &[&str]) -> Result<(), String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytemuck::cast_slice(words)).unwrap();
    let mut command = Command::new("spirv-cross");
    command.arg(file.path()).args(["--msl", "--msl-version", "30000"]).args(options);
    let output = command.output().expect("spirv-cross, from the package spirv-cross");
    if output.status.success() {
        Ok(())
    } else {
        Err(format!("SPIRV-Cross failed: {}", String::from_utf8_lossy(&output.stderr)))
    }
}

/// Metal's atomics take an address, and an element of a vector has none.
fn has_atomic_on_vector_element(module: &Module) -> bool {
    let definitions: HashMap<Word, &Instruction> =
        module.all_inst_iter().filter_map(|op| Some((op.result_id?, op))).collect();
    let defined = |operand: &Operand| definitions[&operand.unwrap_id_ref()];
    let is_vector_element = |pointer: &Instruction| {
        let (Op::AccessChain, [base, indices @ .., _]) =
            (pointer.class.opcode, &pointer.operands[..])
        else {
            return false;
        };
        let base_type = defined(&definitions[&defined(base).result_type.unwrap()].operands[1]);
        let container = indices.iter().fold(base_type, |outer, index| match outer.class.opcode {
            Op::TypeStruct => {
                let member = defined(index).operands[0].unwrap_literal_bit32();
                defined(&outer.operands[member as usize])
            }
            _ => defined(&outer.operands[0]),
        });
        container.class.opcode == Op::TypeVector
    };
    let mut atomics = module.all_inst_iter().filter(|op| op.class.opname.starts_with("Atomic"));
    atomics.any(|atomic| is_vector_element(defined(&atomic.operands[0])))
}

/// SPIRV-Cross carries `coherent` into a pointer's type, in a way that depends on the version of
/// Metal, and then casts such pointers to atomics. Barriers between passes, and atomics within one,
/// do the same job without it.
fn has_coherent_memory(module: &Module) -> bool {
    module.annotations.iter().any(|op| op.operands.contains(&Decoration::Coherent.into()))
}

fn check_for_metal(words: &[u32]) -> Result<(), String> {
    let module = rspirv::dr::load_words(words).unwrap();
    if has_atomic_on_vector_element(&module) {
        return Err("an atomic acts on a vector's element".into());
    } else if has_coherent_memory(&module) {
        return Err("a buffer is coherent".into());
    }
    translate(words, &[])?;
    translate(words, &["--msl-argument-buffers"])
}

#[test]
fn every_shader_that_an_apple_device_gets_translates_to_metal() {
    let mut left_out = Vec::new();
    for shader in farfield_shaders::ALL {
        if runs_on_apple(&rspirv::dr::load_words(shader.words).unwrap()) {
            assert_eq!(check_for_metal(shader.words), Ok(()), "{}", shader.file);
        } else {
            left_out.push(shader.file);
        }
    }
    assert_eq!(left_out, ["hybrid/rasterise.comp", "mesh_shader/meshlet.mesh"]);
}

#[test]
fn code_that_metal_cannot_run_is_rejected() {
    let check = |qualifier: &str, statement: &str| {
        let source = format!(
            "layout(buffer_reference, std430) {qualifier} buffer Data {{ uint words[2]; uvec4 vectors[2]; }};
             layout(push_constant) uniform Push {{ Data data; uint n; }} push;
             shared uvec4 sums;
             void main() {{ {statement}; }}"
        );
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("planted.comp"), source).unwrap();
        check_for_metal(
            &farfield_shaders::COMPILER.unwrap()(folder.path(), "planted.comp").unwrap(),
        )
    };
    assert_eq!(check("", "atomicAdd(push.data.words[push.n], push.data.vectors[1].y)"), Ok(()));
    for (qualifier, statement, why) in [
        ("", "atomicAdd(push.data.vectors[1][push.n], 1)", "vector's element"),
        ("", "atomicMax(push.data.vectors[push.n].y, 1)", "vector's element"),
        ("", "atomicOr(sums.x, 1)", "vector's element"),
        ("coherent", "atomicAdd(push.data.words[0], 1)", "coherent"),
        ("", "push.data.words = uint[](push.n, 1)", "SPIRV-Cross failed"),
    ] {
        let outcome = check(qualifier, statement);
        assert!(
            outcome.as_ref().is_err_and(|error| error.contains(why)),
            "{statement}: {outcome:?}"
        );
    }
}
