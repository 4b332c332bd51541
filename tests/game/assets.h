// What outlives a level: fonts, sounds, scripts and the player's record.
#pragma once

#include <string>

#include "bug.h"
#include "engine.h"

class Font : public Ref {
public:
    virtual int getHeight() const { return 12; }
};

// A singleton that is never destroyed, like many in real games.
class Fonts {
public:
    static Fonts* getInstance() {
        static Fonts* const instance = new Fonts();
        return instance;
    }

    Font* get(const std::string& name) { return fonts_.at(name); }

private:
    Fonts() {
        fallback_ = new Font();
        fonts_.insert("body", fallback_);
        fonts_.insert("title", fallback_);
    }

    Font* fallback_;
    Map<std::string, Font*> fonts_;
};

class Sound : public Ref {
public:
    virtual void play() { ++plays_; }

private:
    int plays_ = 0;
};

// A counted singleton, deleted at a count of 1.
class Audio : public Ref {
public:
    static Audio* getInstance() {
        if (!instance()) instance() = new Audio();
        return instance();
    }

    static void destroyInstance() {
        delete instance();
        instance() = nullptr;
    }

    Sound* load(const std::string& name) {
        if (!sounds_.at(name)) {
            Sound* sound = new Sound();
            sounds_.insert(name, sound);
            sound->release();
        }
        return sounds_.at(name);
    }

    void unload(const std::string& name) {
        if (bug("delete-while-retained")) delete sounds_.at(name);  // guilty: delete-while-retained
        sounds_.erase(name);
    }

private:
    static Audio*& instance() {
        static Audio* audio = nullptr;
        return audio;
    }

    Map<std::string, Sound*> sounds_;
};

class ScriptEngine : public Ref {
public:
    virtual void forget(const void* object) { lastForgotten_ = object; }

private:
    const void* lastForgotten_ = nullptr;
};

// Tells the script engine when it dies.
class ScriptedView : public Ref {
public:
    static ScriptedView* create(ScriptEngine* scripts) {
        ScriptedView* view = new ScriptedView();
        view->scripts_ = scripts;
        view->autorelease();
        return view;
    }

    ~ScriptedView() override { scripts_->forget(this); }

private:
    ScriptEngine* scripts_ = nullptr;
};

class Score : public Ref {
public:
    CREATE_FUNC(Score)
    bool init() { return true; }
    virtual int getPoints() const { return points; }
    int points = 0;
};

// Keeps the latest few scores.
class Profile {
public:
    void record(Score* score) {
        recent_.pushBack(score);  // guilty: history-never-trimmed
        if (recent_.size() > 3 && !bug("history-never-trimmed")) recent_.erase(0);
    }

    int total() const {
        int sum = 0;
        for (Score* score : recent_) sum += score->getPoints();
        return sum;
    }

private:
    Vector<Score*> recent_;
};
