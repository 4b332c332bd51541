#pragma once

extern "C" void* _ReturnAddress();
extern "C" void* _AddressOfReturnAddress();
