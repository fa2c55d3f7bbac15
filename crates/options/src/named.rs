//! Enums whose values users choose by name.

/// A choice among a few names.
pub trait Named: Copy + PartialEq + 'static {
    /// Every built-in value, with its name.
    const ALL: &'static [(&'static str, Self)];

    /// The built-in values, and then the plug-ins that the program has registered.
    fn known() -> Vec<(&'static str, Self)> {
        Self::ALL.into()
    }

    /// The value's name.
    fn name(self) -> &'static str {
        Self::known().into_iter().find(|(_, value)| *value == self).map_or("", |(name, _)| name)
    }

    /// The value called `text`.
    fn parse(text: &str) -> Result<Self, String> {
        let (names, values): (Vec<_>, Vec<_>) = Self::known().into_iter().unzip();
        let found = names.iter().position(|name| name.eq_ignore_ascii_case(text.trim()));
        found.map(|at| values[at]).ok_or_else(|| format!("expected one of {}", names.join(", ")))
    }
}

/// Declares a [`Named`] enum. Each variant is written `Variant = "name",`.
///
/// A last line of `..Trait` lets programs add values of their own. The enum then gains the variant
/// `Custom`, and a function `register` that takes an implementation of the trait. The trait must
/// have a method `name`.
#[macro_export]
macro_rules! named {
    ($(#[$meta:meta])* $visibility:vis enum $choice:ident {
        $($(#[$variant_meta:meta])* $variant:ident = $name:literal,)*
        $(..$plugin:ident)?
    }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        $(#[$meta])*
        $visibility enum $choice {
            $($(#[$variant_meta])* $variant,)*
            $(
                /// A plug-in that the program has registered.
                Custom($crate::Plugin<dyn $plugin>),
            )?
        }

        impl $crate::Named for $choice {
            const ALL: &'static [(&'static str, Self)] = &[$(($name, Self::$variant)),*];

            $(fn known() -> Vec<(&'static str, Self)> {
                let plugins: Vec<$crate::Plugin<dyn $plugin>> = Self::registry().all();
                let custom = plugins.into_iter().map(|one| (one.name(), Self::Custom(one)));
                Self::ALL.iter().copied().chain(custom).collect()
            })?
        }

        $(impl $choice {
            /// Adds a plug-in, whose name then works in this process's options, scenario files and
            /// sweeps. Panics if the name is taken.
            pub fn register(plugin: &'static dyn $plugin) -> Self {
                let built_in = <Self as $crate::Named>::ALL.iter().map(|(name, _)| *name);
                Self::Custom(Self::registry().add(plugin.name(), plugin, built_in))
            }

            fn registry() -> &'static $crate::Registry<dyn $plugin> {
                static REGISTRY: $crate::Registry<dyn $plugin> = $crate::Registry::empty();
                &REGISTRY
            }
        })?
    };
}
