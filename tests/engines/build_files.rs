//! The files that build the recorder into a game, on the project of tests/engines/patch.
#![cfg(target_os = "linux")]

use crate::patch::{Project, assert_records_every_hook, succeed};
use crate::support::command::poolproof;
use serde_json::Value;
use std::fs;
use std::process::Command;

fn unpatched() -> Project {
    let project = Project::new();
    poolproof(&["recorder", &project.path("poolproof")]).shows(0, &[]);
    project
}

/// CMake on `project`, which believes the `variables` that it has set after finding the compiler.
fn configure(project: &Project, variables: &[&str]) -> Command {
    let lines: Vec<_> = variables.iter().map(|it| format!("set({it})\n")).collect();
    fs::write(project.path("pretend.cmake"), lines.concat()).unwrap();
    let mut cmake = Command::new("cmake");
    cmake.args(["-S", &project.path(""), "-B", &project.path("build")]);
    cmake.arg(format!("-DCMAKE_PROJECT_INCLUDE={}", project.path("pretend.cmake")));
    cmake.arg("-DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
    cmake
}

fn refusal(cmake: &mut Command) -> String {
    let output = cmake.output().unwrap();
    assert!(!output.status.success());
    String::from_utf8_lossy(&output.stderr).into_owned()
}

/// The command that compiles the source with `part` in its path.
fn compiling(project: &Project, part: &str) -> String {
    let commands = fs::read(project.path("build/compile_commands.json")).unwrap();
    let commands: Vec<Value> = serde_json::from_slice(&commands).unwrap();
    let found = commands.iter().find(|it| it["file"].as_str().unwrap().contains(part));
    found.expect(part)["command"].as_str().unwrap().to_owned()
}

fn linking(project: &Project) -> String {
    fs::read_to_string(project.path("build/CMakeFiles/game.dir/link.txt")).unwrap()
}

#[test]
#[ignore = "needs CMake"]
fn cmake_serves_a_precompiled_header_a_unity_build_and_an_extension() {
    let project = Project::new();
    project.patch();
    succeed(&mut configure(&project, &["OPTIONS HOOKS", "CMAKE_BUILD_TYPE Debug"]));
    succeed(Command::new("cmake").args(["--build", &project.path("build")]));
    assert_records_every_hook(&project.folder.join("build/game"));

    assert!(compiling(&project, "CCRef.cpp").contains("cmake_pch"));
    assert!(!compiling(&project, "poolproof_recorder.cpp").contains("cmake_pch"));
    assert!(compiling(&project, "spine").contains("-fno-omit-frame-pointer"));
    assert!(!compiling(&project, "png").contains("-fno-omit-frame-pointer"));
    let game = compiling(&project, "game.dir/Unity");
    assert!(game.contains("my game/poolproof") && game.contains("-DPOOLPROOF_HOOKS"), "{game}");
}

#[test]
#[ignore = "needs CMake"]
fn cmake_gives_the_command_that_patches_and_then_needs_no_option() {
    let project = unpatched();
    let [folder, code] = ["poolproof", "cocos"].map(|name| project.path(name));
    let command = format!("poolproof recorder \"{folder}\" --patch \"{code}\"");
    for variable in ["OPTIONS HOOKS", "WIN32 ON", "APPLE ON"] {
        let said = refusal(&mut configure(&project, &[variable]));
        assert!(said.contains(&command), "{said}");
    }
    project.patch();
    succeed(&mut configure(&project, &["APPLE ON"]));
    assert!(compiling(&project, "CCRef.cpp").contains("-DPOOLPROOF_HOOKS"));
    assert!(
        linking(&project).contains("-no_deduplicate") && !linking(&project).contains("link.flags")
    );
}

#[test]
#[ignore = "needs CMake"]
fn cmake_gives_msvcs_release_build_lines_and_whole_stacks() {
    let project = Project::new();
    project.patch();
    succeed(&mut configure(&project, &["WIN32 ON", "MSVC ON", "CMAKE_BUILD_TYPE Release"]));
    for source in ["CCRef.cpp", "spine", "game.dir/Unity"] {
        let command = compiling(&project, source);
        assert!(command.contains("/Oy- /Z7 /Od /Ob0 /GL-"), "{command}");
    }
    assert!(linking(&project).contains("/DEBUG /OPT:NOICF /INCREMENTAL:NO"));
}

#[test]
#[ignore = "needs CMake"]
fn cmake_wraps_on_android_and_links_its_log() {
    let project = unpatched();
    succeed(&mut configure(&project, &["ANDROID ON", "BUILD_SHARED_LIBS ON"]));
    assert!(linking(&project).contains("link.flags") && linking(&project).contains("-llog"));
    assert!(compiling(&project, "CCRef.cpp").contains("-funwind-tables"));
    assert!(compiling(&project, "poolproof_recorder.cpp").contains("axmol.dir"));
    let spine = fs::read_to_string(project.path("build/CMakeFiles/spine.dir/link.txt")).unwrap();
    assert!(spine.contains("link.flags"), "{spine}");
}

#[test]
#[ignore = "needs CMake"]
fn cmake_says_what_to_do_about_a_prebuilt_axmol() {
    let project = unpatched();
    let lists = "cmake_minimum_required(VERSION 3.18)
        project(Prebuilt CXX)
        add_executable(game game.cpp)
        include(poolproof/poolproof.cmake)
        poolproof_record(game)";
    fs::write(project.path("CMakeLists.txt"), lists).unwrap();
    let said = refusal(&mut configure(&project, &["_AX_USE_PREBUILT TRUE"]));
    assert!(said.contains("AX_PREBUILT_DIR"), "{said}");
}

#[test]
#[ignore = "needs make"]
fn ndk_builds_two_includes_set_the_apps_flags_and_the_games_module() {
    let folder = tempfile::tempdir().unwrap();
    let recorder = folder.path().canonicalize().unwrap().join("poolproof");
    poolproof(&["recorder", recorder.to_str().unwrap()]).shows(0, &[]);
    let makefile = "include poolproof/poolproof.mk
        $(info app: $(LOCAL_SRC_FILES)|$(APP_CFLAGS)|)
        APP_CFLAGS :=
        LOCAL_MODULE := game
        LOCAL_SRC_FILES := main.cpp
        include poolproof/poolproof.mk
        $(info game: $(LOCAL_SRC_FILES) $(LOCAL_C_INCLUDES) $(LOCAL_LDFLAGS) $(LOCAL_LDLIBS)|$(APP_CFLAGS)|)
        all: ;";
    fs::write(folder.path().join("Makefile"), makefile).unwrap();
    let said = succeed(Command::new("make").current_dir(folder.path()));
    let said = said.replace(recorder.to_str().unwrap(), "R");
    assert!(said.contains("app: |-g -fno-omit-frame-pointer") && said.contains("-funwind-tables"));
    assert!(
        said.contains("game: main.cpp R/poolproof_recorder.cpp R @R/link.flags -llog||"),
        "{said}"
    );
}

#[test]
fn visual_studios_file_gives_only_the_engine_the_recorder() {
    let project = unpatched();
    let text = fs::read_to_string(project.path("poolproof/poolproof.targets")).unwrap();
    let targets = roxmltree::Document::parse(&text).unwrap();
    let source = targets.descendants().find(|node| node.has_attribute("Include")).unwrap();
    let file =
        source.attribute("Include").unwrap().replace("$(MSBuildThisFileDirectory)", "poolproof/");
    assert!(project.folder.join(file).is_file());
    let condition = source.parent().unwrap().attribute("Condition");
    assert_eq!(condition, Some("'$(ProjectName)' == '$(PoolproofEngine)'"));
}
