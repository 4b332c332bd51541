// The counted base class.
#pragma once

namespace standin {

class Ref {
public:
    Ref() = default;
    Ref(const Ref&) = delete;
    Ref& operator=(const Ref&) = delete;

    // Both are defined with the pools.
    inline virtual ~Ref();
    inline Ref* autorelease();

    void retain() { ++count_; }
    void release() {
        if (--count_ == 0) delete this;
    }

#ifdef STANDIN_2_2
    unsigned retainCount() const { return count_; }
#else
    unsigned getReferenceCount() const { return count_; }
#endif

private:
    friend class Entries;
    unsigned entries_ = 0;  // in all pools, lost ones included; it spares most searches
    unsigned count_ = 1;
};

}  // namespace standin
