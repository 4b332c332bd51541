// Loading a level's map, partly on a worker thread.
#pragma once

#include <atomic>
#include <thread>

#include "bug.h"
#include "engine.h"

class Tile : public Ref {
public:
    CREATE_FUNC(Tile)
    bool init() { return true; }
    virtual int getHeight() const { return 1; }
};

class Tileset : public Ref {
public:
    virtual int getCount() const { return 8; }
};

class Terrain : public Ref {
public:
    CREATE_FUNC(Terrain)
    bool init() { return true; }
    virtual int getWidth() const { return width; }
    int width = 0;
};

class Loader {
public:
    Loader() {
        if (bug("smart-pointer-to-new")) {
            tileset_ = new Tileset();  // guilty: smart-pointer-to-new
        } else {
            tileset_.weakAssign(new Tileset());
        }
    }

    // The caller owns the result.
    Terrain* loadTerrain() {
        Terrain* terrain = nullptr;
        std::thread worker([this, &terrain] { terrain = decode(); });
        if (bug("count-race")) drawProgress();
        worker.join();
        return terrain;
    }

    // Each row's tiles go in a pool of their own, to keep the peak low. Gives the last row's height.
    int measureRows() {
        Tile* last = nullptr;
        RefPtr<Tile> keepLast;
        for (int row = 0; row < 4; ++row) {
            AutoreleasePool pool;
            for (int column = 0; column < tileset_->getCount(); ++column) {
                last = Tile::create();  // guilty: outlives-nested-pool
            }
            if (!bug("outlives-nested-pool")) keepLast = last;
        }
        return last->getHeight();
    }

    bool hasSavedGame(int slot) {
        Terrain* saved = new Terrain();  // guilty: early-return
        saved->width = slot;
        if (saved->getWidth() % 2 == 1) {
            if (!bug("early-return")) saved->release();
            return false;
        }
        saved->release();
        return true;
    }

private:
    static const int kChunks = 6;

    // On the worker.
    Terrain* decode() {
        if (bug("create-on-worker-thread")) {
            Terrain* terrain = Terrain::create();  // guilty: create-on-worker-thread
            terrain->retain();
            return terrain;
        }
        Terrain* terrain = new Terrain();
        for (int chunk = 0; chunk < kChunks; ++chunk) {
            if (bug("count-race")) {
                const RefPtr<Tileset> shared = tileset_;  // guilty: count-race
                takeTurn(2 * chunk);
                waitForTurn(2 * chunk + 2);
            }
            terrain->width += tileset_->getCount();
        }
        return terrain;
    }

    // On the main thread, meanwhile.
    void drawProgress() {
        for (int chunk = 0; chunk < kChunks; ++chunk) {
            waitForTurn(2 * chunk + 1);
            RefPtr<Tileset> drawn = tileset_;
            drawn.reset();
            takeTurn(2 * chunk + 1);
        }
    }

    // The racing threads take turns, so that every run is the same and no update is lost.
    void waitForTurn(int turn) {
        while (turn_ < turn) std::this_thread::yield();
    }
    void takeTurn(int turn) { turn_ = turn + 1; }

    RefPtr<Tileset> tileset_;
    std::atomic<int> turn_{0};
};
