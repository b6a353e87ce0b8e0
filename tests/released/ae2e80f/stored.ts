// Where release ae2e80f kept a model's files, and their digests.
export const ART = {
  "waifu2x/models-upconv_7_anime_style_art_rgb/scale2.0x_model.bin":
    "27d880903ff81390a3b4a900b67af3381c465279e34297546c9a58781855f7ef",
  "waifu2x/models-upconv_7_anime_style_art_rgb/scale2.0x_model.param":
    "413195ffde05b4d43807792c6c020c916cecdf25dcf002ee83f5e28d5cc246c6",
};

/** One network of each model, as a models folder held it. */
export const LAYOUT = {
  cunet: ["waifu2x/models-cunet/scale2.0x_model.param", "waifu2x/models-cunet/scale2.0x_model.bin"],
  "upconv7-art": Object.keys(ART),
  "upconv7-photo": [
    "waifu2x/models-upconv_7_photo/scale2.0x_model.param",
    "waifu2x/models-upconv_7_photo/scale2.0x_model.bin",
  ],
  cugan: ["realcugan/models-se/up2x-conservative.param", "realcugan/models-se/up2x-conservative.bin"],
  "swin-art": ["swin_unet/art/scale2x.onnx"],
  "swin-art-scan": ["swin_unet/art_scan/scale2x.onnx"],
  "swin-photo": ["swin_unet/photo/scale2x.onnx"],
};
