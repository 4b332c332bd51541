// Sprites and the textures that they share. Nothing is read or drawn.
#pragma once

#include <map>
#include <string>

#include "node.h"

namespace STANDIN_NAMESPACE {

class STANDIN_DLL Texture2D : public Counted {
public:
    virtual int getPixelsWide() const;
};

class STANDIN_DLL TextureCache : public Counted {
public:
    ~TextureCache() override;
    // The texture belongs to the cache.
    Texture2D* addImage(const std::string& file);
    // Drops the textures that only the cache holds.
    void removeUnusedTextures();

private:
    std::map<std::string, Texture2D*> textures_;
};

class STANDIN_DLL Sprite : public Node {
public:
    static Sprite* create(const std::string& file);
    ~Sprite() override;
    bool initWithFile(const std::string& file);
    virtual void setTexture(Texture2D* texture);
    virtual Texture2D* getTexture() const { return texture_; }

private:
    Texture2D* texture_ = nullptr;
};

}  // namespace STANDIN_NAMESPACE
