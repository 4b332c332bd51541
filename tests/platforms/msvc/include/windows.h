// Wine's header does not expect Clang to have MSVC's builtins, and it lacks one function.
#pragma once

#if defined(_WIN64)
#define _InterlockedCompareExchange128 winesCompareExchange128
#else
#define _InterlockedAnd64 winesAnd64
#define _InterlockedCompareExchangePointer winesCompareExchangePointer
#define _InterlockedDecrement64 winesDecrement64
#define _InterlockedExchangeAdd64 winesExchangeAdd64
#define _InterlockedExchangePointer winesExchangePointer
#define _InterlockedIncrement64 winesIncrement64
#define _InterlockedOr64 winesOr64
#define _InterlockedXor64 winesXor64
#endif

#include_next <windows.h>

extern "C" __declspec(dllimport) WORD WINAPI RtlCaptureStackBackTrace(DWORD, DWORD, void**, DWORD*);
