/* A class's probability goes as exp(sharpness * score), with the winner's score taken as 0. */
#ifndef BE_GLVQ_CALIBRATION_H
#define BE_GLVQ_CALIBRATION_H

#include "glvq/trainer.h"

/* For a model that was not calibrated. Fitted ones mostly lie within a factor of two of it. */
#define BE_USUAL_SHARPNESS 13.0

/* Sets the sharpness of the trainer's model, which this run has just trained. */
be_status be_glvq_calibrate(const be_glvq_trainer *trainer, be_run *run);

/* Gives the winner's probability from one sample's scores, and all of them unless `probabilities`
 * is NULL. */
float be_glvq_confidence(const be_glvq_model *model, const float *scores, float *probabilities);

#endif
