# Builds poolproof's recorder into a game that uses ndk-build, with the linker's --wrap.
# Include it twice: at the end of Application.mk, and in the game's Android.mk just before
# `include $(BUILD_SHARED_LIBRARY)`. Where the templates have those files, the line is
#
#   include $(call my-dir)/../../../poolproof/poolproof.mk      # in Application.mk
#   include $(LOCAL_PATH)/../../../poolproof/poolproof.mk       # in Android.mk

POOLPROOF_FOLDER := $(abspath $(dir $(lastword $(MAKEFILE_LIST))))

ifdef LOCAL_MODULE
  LOCAL_SRC_FILES += $(POOLPROOF_FOLDER)/poolproof_recorder.cpp
  LOCAL_C_INCLUDES += $(POOLPROOF_FOLDER)
  LOCAL_LDFLAGS += @$(POOLPROOF_FOLDER)/link.flags
  LOCAL_LDLIBS += -llog
else
  APP_CFLAGS += -g -fno-omit-frame-pointer -fno-optimize-sibling-calls -funwind-tables -fno-lto
  # Not -simplifycfg-hoist-common, which stops the Clang of an old NDK.
  APP_CFLAGS += -mllvm -enable-tail-merge=false -mllvm -simplifycfg-sink-common=false
endif
