// For an app, which has no shell to start a recording. Put this first in
// AppDelegate::applicationDidFinishLaunching:
//
//   POOLPROOF_START(FileUtils::getInstance()->getWritablePath());
//
// It records to poolproof.trace in that folder. Under `poolproof record` it does nothing.
#ifndef POOLPROOF_H
#define POOLPROOF_H

#include <string>

namespace poolproof {

void recordInMemory();
void recordInFolder(const char* folder);

// The engine makes objects before the folder is known. So a program that has the call in it records
// from the time that it is loaded, and the call only says where.
template <typename = void>
struct Start {
    Start() { recordInMemory(); }
    void in(const std::string& folder) const { recordInFolder(folder.c_str()); }
    static Start atLoad;
};

template <typename Unused>
Start<Unused> Start<Unused>::atLoad;

}  // namespace poolproof

#define POOLPROOF_START(folder) ::poolproof::Start<>::atLoad.in(folder)

#endif
