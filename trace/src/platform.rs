//! The system on which a trace was made, and its tools' words for the settings that a trace needs.

use crate::format::Module;
use crate::paths;

/// Nobody expects source lines for the libraries in these folders.
const SYSTEM_FOLDERS: [&str; 8] = [
    "/lib",
    "/usr/lib",
    "/usr/aarch64-",
    "/usr/arm-",
    "/system",
    "/apex/",
    "/vendor/",
    "linux-vdso",
];
/// Nor for those with this in their paths, of Windows, a simulator or Android's compiled Java.
const SYSTEM_PARTS: [&str; 4] = [":/windows/", "/runtimeroot/", "/oat/", "/dalvik-cache/"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    Windows,
    Apple,
    Android,
    Other,
}

impl Platform {
    /// Going by the paths of the programs that were loaded.
    pub fn of(modules: &[Module]) -> Platform {
        let of_path = |path: &str| {
            let has = |parts: &[&str]| parts.iter().any(|part| path.contains(part));
            if paths::is_of_windows(path) {
                Some(Platform::Windows)
            } else if has(&[".apk!/", "/data/app/", "/data/data/", "/bionic/", "/system/lib"]) {
                Some(Platform::Android)
            } else {
                has(&[".dylib", ".app/", ".framework/"]).then_some(Platform::Apple)
            }
        };
        let mut paths = modules.iter().map(|module| String::from_utf8_lossy(&module.path));
        paths.find_map(|path| of_path(&path)).unwrap_or(Platform::Other)
    }

    /// Completes "build", so that the program has lines.
    pub fn with_lines(self) -> &'static str {
        match self {
            Platform::Windows => {
                "with C/C++ > General > Debug Information Format set to /Zi and Linker > Debugging \
                 > Generate Debug Info set to /DEBUG:FULL in Visual Studio's property pages (CMake's \
                 Debug and RelWithDebInfo have both, as they have MinGW's equivalent)"
            }
            Platform::Apple => {
                "with Generate Debug Symbols set to Yes and Debug Information Format set to DWARF \
                 with dSYM File in Xcode's Build Settings"
            }
            Platform::Android => "in Gradle's debug variant, or with ndk-build's NDK_DEBUG=1",
            Platform::Other => "with -g",
        }
    }

    /// What to give `--symbols`.
    pub fn build_folder(self) -> &'static str {
        match self {
            Platform::Windows => "the folder with the program and the .pdb",
            Platform::Apple => "the .dSYM, the .xcarchive or the folder in DerivedData",
            Platform::Android => {
                "the unstripped libraries (Gradle's app/build, or ndk-build's obj/local)"
            }
            Platform::Other => "the folder with an unstripped copy",
        }
    }

    /// Completes "build", so that every call leaves its frame.
    pub fn without_tail_calls(self) -> &'static str {
        match self {
            Platform::Windows => {
                "with C/C++ > Optimization set to Disabled (/Od), since MSVC has no switch against \
                 them alone, or with clang's or MinGW's -fno-optimize-sibling-calls"
            }
            Platform::Apple => {
                "with -fno-optimize-sibling-calls in Xcode's Other C++ Flags, or without optimization"
            }
            Platform::Android | Platform::Other => {
                "with -fno-optimize-sibling-calls -fno-omit-frame-pointer, or without optimization"
            }
        }
    }

    /// Completes "build", so that equal calls stay apart.
    pub fn without_merging(self) -> &'static str {
        match self {
            Platform::Windows => {
                "with /Od and link with /OPT:NOICF, or with what the recorder's instructions give \
                 for your compiler"
            }
            Platform::Apple | Platform::Android => {
                "with what the recorder's instructions give for clang, or without optimization"
            }
            Platform::Other => {
                "with -fno-crossjumping -fno-tree-tail-merge, or what the recorder's instructions \
                 give for your compiler"
            }
        }
    }

    /// Completes "build", so that stacks are whole.
    pub fn with_whole_stacks(self) -> &'static str {
        match self {
            Platform::Windows => "with C/C++ > Optimization > Omit Frame Pointers set to No (/Oy-)",
            Platform::Apple | Platform::Android | Platform::Other => {
                "with -fno-omit-frame-pointer (on 32-bit ARM, with -funwind-tables), or record with \
                 --stacks unwind"
            }
        }
    }
}

/// Whether the module is the system's own.
pub fn is_the_systems(module: &Module) -> bool {
    let path = paths::comparable(&String::from_utf8_lossy(&module.path)).to_lowercase();
    SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder))
        || SYSTEM_PARTS.iter().any(|part| path.contains(part))
}
