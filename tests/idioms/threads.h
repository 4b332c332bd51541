// Holders as in hidden.h, whose only pointer is with another thread. No two threads count at once.
#pragma once

#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

#include "idiom.h"

// A thread whose job calls park(), which lets the constructor return and waits for the destructor.
class Worker {
public:
    template <class Job>
    explicit Worker(Job job) : thread_(job, this) {
        waitFor(Parked);
    }

    ~Worker() {
        moveTo(Finishing);
        thread_.join();
    }

    void park() {
        moveTo(Parked);
        waitFor(Finishing);
    }

private:
    enum State { Starting, Parked, Finishing };

    void moveTo(State state) {
        std::lock_guard<std::mutex> lock(mutex_);
        state_ = state;
        changed_.notify_all();
    }

    void waitFor(State state) {
        std::unique_lock<std::mutex> lock(mutex_);
        changed_.wait(lock, [this, state] { return state_ == state; });
    }

    std::mutex mutex_;
    std::condition_variable changed_;
    State state_ = Starting;
    std::thread thread_;
};

// The main thread retains, and releases what the worker hands back at its end.
template <class Use>
class ThreadClosure {
public:
    ~ThreadClosure() {
        workers_.clear();
        for (Ref* item : finished_) item->release();
    }

    void add() {
        Ref* item = Item<ThreadClosure>::create();
        item->retain();
        workers_.emplace_back([this, item](Worker* worker) {
            worker->park();
            finished_.push_back(item);
        });
    }

private:
    std::list<Worker> workers_;
    std::list<Ref*> finished_;
};

template <class Use>
class ThreadStack {
public:
    void add() { workers_.emplace_back(&decode); }

private:
    static void decode(Worker* worker) {
        Ref* item = new Item<ThreadStack>();
        worker->park();
        item->release();
    }

    std::list<Worker> workers_;
};

// The thread's exit releases the object.
template <class Use>
class WorkerThreadLocal {
public:
    void add() { workers_.emplace_back(&decode); }

private:
    static void decode(Worker* worker) {
        static thread_local RefPtr<Ref> scratch;
        scratch.weakAssign(new Item<WorkerThreadLocal>());
        worker->park();
    }

    std::list<Worker> workers_;
};
