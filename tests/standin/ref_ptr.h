// A pointer that holds one reference.
#pragma once

#include "ref.h"

namespace STANDIN_NAMESPACE {

template <class T>
class RefPtr {
public:
    RefPtr(T* object = nullptr) : object_(object) {
        if (object_) object_->retain();
    }
    RefPtr(const RefPtr& other) : RefPtr(other.object_) {}
    RefPtr(RefPtr&& other) noexcept : object_(other.object_) { other.object_ = nullptr; }
    ~RefPtr() { reset(); }

    RefPtr& operator=(const RefPtr& other) { return *this = other.object_; }
    RefPtr& operator=(T* object) {
        if (object) object->retain();
        reset();
        object_ = object;
        return *this;
    }

    // Takes over a reference that the caller owns.
    void weakAssign(T* object) {
        reset();
        object_ = object;
    }

    void reset() {
        T* old = object_;
        object_ = nullptr;
        if (old) old->release();
    }

    T* get() const { return object_; }
    T* operator->() const { return object_; }
    operator T*() const { return object_; }

private:
    T* object_;
};

}  // namespace STANDIN_NAMESPACE
