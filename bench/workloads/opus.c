// Encodes and decodes two seconds of tones and noise, as music and as speech.
#include "measure.h"
#include <math.h>
#include <opus.h>
#include <stdlib.h>

enum { RATE = 48000, FRAME = 960, FRAMES = 100, PACKET = 1500 };
static float sound[FRAMES][FRAME], heard[FRAMES][FRAME];
static unsigned char packets[FRAMES][PACKET];
static int lengths[FRAMES];

static void encode(int application, int bitrate) {
  OpusEncoder *encoder = opus_encoder_create(RATE, 1, application, NULL);
  opus_encoder_ctl(encoder, OPUS_SET_BITRATE(bitrate));
  for (int i = 0; i < FRAMES; i++)
    lengths[i] = opus_encode_float(encoder, sound[i], FRAME, packets[i], PACKET);
  opus_encoder_destroy(encoder);
}

static void decode(void) {
  OpusDecoder *decoder = opus_decoder_create(RATE, 1, NULL);
  for (int i = 0; i < FRAMES; i++)
    if (opus_decode_float(decoder, packets[i], lengths[i], heard[i], FRAME, 0) != FRAME)
      exit(EXIT_FAILURE);
  opus_decoder_destroy(decoder);
}

int main(void) {
  uint64_t state = 1;
  for (int i = 0; i < FRAMES * FRAME; i++) {
    double phase = i * (0.02 + 0.002 * sin(i * 1e-4)), noise = measure_random(&state) / 0x1p31;
    sound[i / FRAME][i % FRAME] = 0.3 * sin(phase) + 0.2 * sin(3 * phase) + 0.05 * noise;
  }
  MEASURE("encode-music", , encode(OPUS_APPLICATION_AUDIO, 96000), packets, sizeof packets);
  MEASURE("decode-music", , decode(), heard, sizeof heard);
  MEASURE("encode-speech", , encode(OPUS_APPLICATION_VOIP, 16000), packets, sizeof packets);
  MEASURE("decode-speech", , decode(), heard, sizeof heard);
}
