#include "sprite.h"

#include "director.h"
#include "macros.h"

namespace STANDIN_NAMESPACE {

int Texture2D::getPixelsWide() const { return 64; }

TextureCache::~TextureCache() {
    for (const auto& entry : textures_) entry.second->release();
}

Texture2D* TextureCache::addImage(const std::string& file) {
    Texture2D*& texture = textures_[file];
    if (!texture) texture = new Texture2D();
    return texture;
}

void TextureCache::removeUnusedTextures() {
    for (auto entry = textures_.begin(); entry != textures_.end();) {
#ifdef STANDIN_2_2
        const bool isUnused = entry->second->retainCount() == 1;
#else
        const bool isUnused = entry->second->getReferenceCount() == 1;
#endif
        if (isUnused) entry->second->release();
        entry = isUnused ? textures_.erase(entry) : std::next(entry);
    }
}

Sprite* Sprite::create(const std::string& file) {
    Sprite* sprite = new Sprite();
    sprite->initWithFile(file);
    sprite->autorelease();
    return sprite;
}

Sprite::~Sprite() { CC_SAFE_RELEASE(texture_); }

bool Sprite::initWithFile(const std::string& file) {
    setTexture(Director::getInstance()->getTextureCache()->addImage(file));
    return true;
}

void Sprite::setTexture(Texture2D* texture) {
    CC_SAFE_RETAIN(texture);
    CC_SAFE_RELEASE(texture_);
    texture_ = texture;
}

}  // namespace STANDIN_NAMESPACE
