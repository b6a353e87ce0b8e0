// The C and C++ libraries that are compiled from source.
const DEBIAN = "https://deb.debian.org/debian/pool/main";
const DEBIAN_SECURITY = "https://deb.debian.org/debian-security/pool/updates/main";

/**
 * Each library comes from its maker, or else from Debian's copy of that release. Debian repacks some archives,
 * so `sha256` covers the files that we keep and not the archive.
 * `headers` are made from their templates with `settings`, in place of the library's own slow configuration.
 * `include` is the folder of the headers that our own modules include.
 * @typedef {{ urls: string[], keep: RegExp, sha256: string, include?: string, headers?: string[], settings?: Settings }} Source
 * @typedef {Record<string, string | number>} Settings
 * @type {Record<string, Source>}
 */
export const CORE_SOURCES = {
  stb: {
    urls: [
      "https://github.com/nothings/stb/archive/5c205738c191bcb0abc65c4febfa9bd25ff35234.tar.gz",
      `${DEBIAN}/libs/libstb/libstb_0.0~git20241109.5c20573+ds.orig.tar.xz`,
    ],
    keep: /^(LICENSE|stb_image(_write)?\.h)$/,
    sha256: "6c001c8a6ed1ece1ee1d5f2e9f38f15b3915ce650dd5b50f04967e1bb1828f27",
  },
  zlib: {
    urls: [
      "https://github.com/madler/zlib/releases/download/v1.3.1/zlib-1.3.1.tar.gz",
      `${DEBIAN}/z/zlib/zlib_1.3.dfsg+really1.3.1.orig.tar.gz`,
    ],
    keep: /^(LICENSE|gzguts\.h|(?!gz)\w+\.[ch])$/,
    sha256: "109abe5198f37a85c6737048c51c0aa4bad8451afe7e690e98a3448c3e95b532",
  },
  "libjpeg-turbo": {
    urls: [
      "https://github.com/libjpeg-turbo/libjpeg-turbo/archive/refs/tags/2.1.5.tar.gz",
      `${DEBIAN}/libj/libjpeg-turbo/libjpeg-turbo_2.1.5.orig.tar.gz`,
    ],
    keep: /^(LICENSE\.md|README\.ijg|j\w+\.(c|h|h\.in))$/,
    sha256: "470119ef4f009ffdef3f289c266a26e9ebd0f448b608eeae36e5ebc287703d8c",
    headers: ["jconfig.h.in", "jconfigint.h.in", "jversion.h.in"],
    settings: {
      JPEG_LIB_VERSION: 62,
      VERSION: "2.1.5",
      LIBJPEG_TURBO_VERSION_NUMBER: 2001005,
      BITS_IN_JSAMPLE: 8,
      D_ARITH_CODING_SUPPORTED: 1,
      MEM_SRCDST_SUPPORTED: 1,
      HAVE_BUILTIN_CTZL: 1,
      INLINE: "inline __attribute__((always_inline))",
      THREAD_LOCAL: "__thread",
      SIZE_T: "__SIZEOF_SIZE_T__",
    },
  },
  protozero: {
    urls: [
      "https://github.com/mapbox/protozero/archive/refs/tags/v1.8.1.tar.gz",
      `${DEBIAN}/p/protozero/protozero_1.8.1.orig.tar.gz`,
    ],
    keep: /^(LICENSE\.\w+|include\/.*\.hpp)$/,
    sha256: "91cba025e2628fb256f50509fd1a4a20824a273aaf0e53b3fd74624ecaaf33e2",
  },
  minizip: {
    urls: [
      "https://github.com/madler/zlib/releases/download/v1.3.1/zlib-1.3.1.tar.gz",
      `${DEBIAN}/z/zlib/zlib_1.3.dfsg+really1.3.1.orig.tar.gz`,
    ],
    keep: /^(LICENSE|contrib\/minizip\/(unzip|ioapi)\.[ch])$/,
    sha256: "4f69b6a74cf520b9a0060061f598bfd614c3e90fe6f0dc62e621622f0904300d",
  },
  "nlohmann-json": {
    urls: [
      "https://github.com/nlohmann/json/archive/refs/tags/v3.11.3.tar.gz",
      `${DEBIAN}/n/nlohmann-json3/nlohmann-json3_3.11.3.orig.tar.gz`,
    ],
    keep: /^(LICENSE\.MIT|single_include\/nlohmann\/json\.hpp)$/,
    sha256: "7765774fcf0066d6766359bde2011a51133f9c98e361d43d579b9128ebf083ec",
  },
  doctest: {
    urls: [
      "https://github.com/doctest/doctest/archive/refs/tags/v2.4.11.tar.gz",
      `${DEBIAN}/d/doctest/doctest_2.4.11.orig.tar.gz`,
    ],
    keep: /^doctest\/doctest\.h$/,
    sha256: "ff41026cdbd83b4a28bdf659984d2bb2e6036e1ad121599305f45f3fd95a600b",
  },
};

/**
 * Those of the modules that are loaded on demand.
 * @type {Record<string, Source>}
 */
export const CODEC_SOURCES = {
  giflib: {
    urls: [
      "https://downloads.sourceforge.net/giflib/giflib-5.2.2.tar.gz",
      `${DEBIAN}/g/giflib/giflib_5.2.2.orig.tar.gz`,
    ],
    keep: /^(COPYING|([de]gif_lib|gifalloc|gif_(err|hash|lib|lib_private)|openbsd-reallocarray)\.[ch])$/,
    sha256: "2c7e93d3f751f2247a892e5de3d58eec1e4b5f3f331187a8f2dd3fda6a8ba074",
    include: ".",
  },
  libtiff: {
    urls: [
      "https://download.osgeo.org/libtiff/tiff-4.7.2.tar.gz",
      `${DEBIAN}/t/tiff/tiff_4.7.2.orig.tar.bz2`,
    ],
    keep: /^(LICENSE\.md|libtiff\/(tif_(?!win32|config)\w+\.[ch]|(t4|tiff|tiffiop?|uvcode)\.h|\w+\.h\.cmake\.in))$/,
    sha256: "ba2d2b4cb5e3a7ef0ec88a0b6068ee9341374058952a55d88db2a92db8a350c4",
    include: "libtiff",
    headers: ["tif_config", "tiffconf", "tiffvers"].map((name) => `libtiff/${name}.h.cmake.in`),
    settings: {
      ...Object.fromEntries(
        [8, 16, 32, 64].flatMap((bits) => [
          [`TIFF_INT${bits}_T`, `int${bits}_t`],
          [`TIFF_UINT${bits}_T`, `uint${bits}_t`],
        ]),
      ),
      ...Object.fromEntries(
        ["CCITT", "JPEG", "OJPEG", "LZW", "PACKBITS", "ZIP", "SUBIFD"].map((feature) => [
          `${feature}_SUPPORT`,
          1,
        ]),
      ),
      HAVE_ASSERT_H: 1,
      HAVE_FCNTL_H: 1,
      HAVE_SYS_TYPES_H: 1,
      HAVE_UNISTD_H: 1,
      HAVE_IEEEFP: 1,
      CHECK_JPEG_YCBCR_SUBSAMPLING: 1,
      STRIPCHOP_DEFAULT: 1,
      HOST_BIG_ENDIAN: 0,
      TIFF_MAX_DIR_COUNT: 1048576,
      TIFF_SSIZE_T: "int32_t",
      SIZEOF_SIZE_T: 4,
    },
  },
  libwebp: {
    urls: [
      "https://storage.googleapis.com/downloads.webmproject.org/releases/webp/libwebp-1.5.0.tar.gz",
      `${DEBIAN}/libw/libwebp/libwebp_1.5.0.orig.tar.gz`,
    ],
    keep: /^(COPYING|PATENTS|(src|sharpyuv)\/(?!.*(mips|msa|neon)\w*\.c).*\.[ch])$/,
    sha256: "a2d9b032a8b1a00ddc5b8c1add868c7d08a260e53263902876f02b2b5d7a8950",
    include: "src",
  },
  libavif: {
    urls: [
      "https://github.com/AOMediaCodec/libavif/archive/refs/tags/v1.4.2.tar.gz",
      `${DEBIAN}/liba/libavif/libavif_1.4.2.orig.tar.gz`,
    ],
    keep: /^(LICENSE|(include|src|third_party\/libyuv)\/(?!codec_(?!aom)).*\.[ch])$/,
    sha256: "2555bc96ecba1c1aea53272f54a364bfa6166038e7413a707786f4685927ca8b",
    include: "include",
  },
  libaom: {
    urls: [
      "https://storage.googleapis.com/aom-releases/libaom-3.12.1.tar.gz",
      `${DEBIAN}/a/aom/aom_3.12.1.orig.tar.gz`,
    ],
    keep: /^(LICENSE|PATENTS|CHANGELOG|(?!doc\/|\.|.*\/\.|third_party\/(googletest|libwebm|libyuv)).*\.\w+|.*\/exports_\w+)$/,
    sha256: "d5fdc92a2cc9a9d2c412f751ed9527c2e1ae4f069c319199702b3d12a5ed1950",
  },
  libheif: {
    urls: [
      "https://github.com/strukturag/libheif/releases/download/v1.23.7/libheif-1.23.7.tar.gz",
      `${DEBIAN_SECURITY}/libh/libheif/libheif_1.23.7.orig.tar.gz`,
    ],
    keep: /^(COPYING|libheif\/(.*\.h(\.in)?|(?!plugins|.*\/(unc_|heif_experimental)).*\.cc|plugins\/(encoder_mask|nalu_utils)\.cc))$/,
    sha256: "0c092cb047e4435c9e94213e49e5d6a8815b62b46dc168b5cda0859dd2171ff2",
    include: "libheif/api",
    headers: ["libheif/api/libheif/heif_version.h.in"],
    settings: { PROJECT_VERSION_MAJOR: 1, PROJECT_VERSION_MINOR: 23, PROJECT_VERSION_PATCH: 7 },
  },
  libde265: {
    urls: [
      "https://github.com/strukturag/libde265/releases/download/v1.1.3/libde265-1.1.3.tar.gz",
      `${DEBIAN}/libd/libde265/libde265_1.1.3.orig.tar.gz`,
      `${DEBIAN_SECURITY}/libd/libde265/libde265_1.1.3.orig.tar.gz`,
    ],
    keep: /^(COPYING|libde265\/(?!image-io|quality|visualize\.cc)[\w-]+\.(cc|h|h\.in))$/,
    sha256: "86a26cea261eca1628eb0ecd86b51d76155687e35c2014cf59c76a202298d7e7",
    include: ".",
    headers: ["libde265/de265-version.h.in"],
    settings: { NUMERIC_VERSION: "0x01010300", PACKAGE_VERSION: "1.1.3" },
  },
  libjxl: {
    urls: [
      "https://github.com/libjxl/libjxl/archive/refs/tags/v0.11.2.tar.gz",
      `${DEBIAN}/j/jpeg-xl/jpeg-xl_0.11.2.orig.tar.gz`,
    ],
    keep: /^(LICENSE|PATENTS|lib\/(jxl_lists\.cmake|(jxl|include)\/.*\.(cc|h|h\.in)))$/,
    sha256: "2c9f6a6cd8effc704bffa0e95777087450fc775cac54c2c13bb1d2954915ff25",
    include: "lib/include",
    headers: ["lib/jxl/version.h.in"],
    settings: { JPEGXL_MAJOR_VERSION: 0, JPEGXL_MINOR_VERSION: 11, JPEGXL_PATCH_VERSION: 2 },
  },
  highway: {
    urls: [
      "https://github.com/google/highway/archive/refs/tags/1.2.0.tar.gz",
      `${DEBIAN}/h/highway/highway_1.2.0.orig.tar.gz`,
    ],
    keep: /^(LICENSE|hwy\/(ops\/)?[\w-]+\.(cc|h))$/,
    sha256: "722084aedd0b5f02950ab63906f33513f15293cbac5c684e3ebe0428e0cd5a91",
  },
  brotli: {
    urls: [
      "https://github.com/google/brotli/archive/refs/tags/v1.1.0.tar.gz",
      `${DEBIAN}/b/brotli/brotli_1.1.0.orig.tar.gz`,
    ],
    keep: /^(LICENSE|c\/(common|dec|include)\/.*\.[ch])$/,
    sha256: "542920ae014a9690098d4d8f21c1ad23c7a31eb864d8eb6cc6c39308ca9d75e8",
  },
  lcms2: {
    urls: [
      "https://github.com/mm2/Little-CMS/releases/download/lcms2.16/lcms2-2.16.tar.gz",
      `${DEBIAN}/l/lcms2/lcms2_2.16.orig.tar.gz`,
    ],
    keep: /^(LICENSE|(include|src)\/\w+\.[ch])$/,
    sha256: "f73a51b3a64da09d8c726de0a4967bf852eba284d6279f118411a48c5293c741",
    include: "include",
  },
};
