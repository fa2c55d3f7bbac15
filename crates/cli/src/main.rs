//! The `farfield` command.

fn main() {
    farfield::main()
}
