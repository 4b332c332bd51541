//! C++ names as a person writes them.

use super::microsoft;
use cpp_demangle::{DemangleOptions, ParseOptions, Symbol};
use std::fmt;

/// Nested templates go deeper than the library's default.
const DEPTH: u32 = 192;

/// A function, with its scopes and parameters but no return type. Other text is kept as it is.
pub fn function(symbol: &str) -> String {
    if !symbol.starts_with("_Z") && !symbol.starts_with("__Z") {
        return microsoft::respell(symbol);
    }
    // An optimizer's copy, such as `.cold` or `.isra.0`, is the same function to its author.
    let original = symbol.split('.').next().unwrap_or(symbol);
    let name = demangle(original).map(without_thunk).or_else(|| name_alone(original));
    name.unwrap_or_else(|| symbol.to_owned())
}

/// A call through a second base, such as a delegate, enters by a thunk, which may have the whole
/// method inlined.
fn without_thunk(name: String) -> String {
    let inside = name.strip_prefix("{virtual override thunk(").and_then(|it| it.strip_suffix(")}"));
    let Some(mut method) = inside else { return name };
    while let Some((_, rest)) = method.split_once(")}, ").filter(|_| method.starts_with('{')) {
        method = rest;
    }
    method.to_owned()
}

/// The library cannot read some of GCC's return types, as that of `std::__invoke_r`. A template's
/// name comes before them, and ends in an E.
fn name_alone(mangled: &str) -> Option<String> {
    let mut ends = mangled.match_indices('E').take(64);
    ends.find_map(|(end, _)| demangle(&mangled[..=end])).map(|name| name + "()")
}

/// A class, from the name that `typeid` gives.
pub fn class(name: &str) -> String {
    if name.starts_with("class ") || name.starts_with("struct ") {
        return microsoft::respell_class(name);
    }
    // GCC marks a class that is local to its file with a star.
    let mangled = name.trim_start_matches('*');
    // Any other first letter would be read as a built-in type.
    let is_class = mangled.starts_with(|c: char| c.is_ascii_digit() || "NZS".contains(c));
    is_class.then(|| demangle(mangled)).flatten().unwrap_or_else(|| name.to_owned())
}

fn demangle(mangled: &str) -> Option<String> {
    let parsing = ParseOptions::default().recursion_limit(DEPTH);
    let symbol = Symbol::new_with_options(mangled.as_bytes(), &parsing).ok()?;
    let mut out = Bounded { text: String::new(), limit: 64 * mangled.len() };
    let options = DemangleOptions::new().no_return_type().recursion_limit(DEPTH);
    symbol.structured_demangle(&mut out, &options).ok()?;
    Some(out.text)
}

/// A mangled name refers back to its own parts, so a short one can stand for gigabytes.
struct Bounded {
    text: String,
    limit: usize,
}

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.text.len() + text.len() > self.limit {
            return Err(fmt::Error);
        }
        self.text.push_str(text);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::function;

    #[test]
    fn a_function_keeps_its_scopes_whatever_else_is_lost() {
        assert_eq!(function("_ZN4Shop4sellEi.isra.0.cold"), "Shop::sell(int)");
        for thunk in ["_ZThn80_", "_ZTv0_n24_", "_ZTch0_h16_"] {
            assert_eq!(function(&format!("{thunk}N4Shop4sellEi")), "Shop::sell(int)");
        }
        assert_eq!(function("_ZN4Shop4sellIiEEvT_"), "Shop::sell<int>(int)");
        assert_eq!(function("_ZN4Shop4sellIiEE?"), "Shop::sell<int>()");
        assert_eq!(function("main"), "main");
    }
}
