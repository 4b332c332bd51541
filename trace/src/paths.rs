//! Paths in a trace, which may have been made on another system than the one that reads it.

use std::path::PathBuf;

/// Whether it is written as on Windows.
pub fn is_of_windows(path: &str) -> bool {
    path.contains('\\') || matches!(path.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z', b':', b'/', ..])
}

/// What follows the last separator of either kind.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}

/// One spelling for all of a file's: with slashes, without `..`, and in lower case for Windows.
pub fn comparable(path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split(['/', '\\']) {
        match (part, parts.last()) {
            (".", _) | ("", Some(_)) => {}
            ("..", Some(&last)) if !last.is_empty() && last != ".." => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    let joined = parts.join("/");
    if is_of_windows(path) { joined.to_lowercase() } else { joined }
}

/// Where this system would have the file. Wine's drive Z is the root.
pub fn local(path: &str) -> PathBuf {
    if cfg!(windows) || !is_of_windows(path) {
        return path.into();
    }
    let path = path.strip_prefix(r"\\?\").unwrap_or(path);
    let rest = path.strip_prefix(['Z', 'z']).and_then(|rest| rest.strip_prefix(':'));
    rest.unwrap_or(path).replace('\\', "/").into()
}

#[cfg(test)]
mod tests {
    use super::comparable;

    #[test]
    fn only_the_paths_of_windows_lose_their_case() {
        assert_eq!(comparable(r"C:\Game\proj.win32\..\Classes/Hud.cpp"), "c:/game/classes/hud.cpp");
        assert_eq!(comparable("/Game/./jni/../Classes//Hud.cpp"), "/Game/Classes/Hud.cpp");
        assert_eq!(comparable("../../Hud.cpp"), "../../Hud.cpp");
    }
}
