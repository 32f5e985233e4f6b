/* Generalised Learning Vector Quantisation: a classifier by nearest prototype. */
#ifndef BESTEFFORT_GLVQ_H
#define BESTEFFORT_GLVQ_H

#include <besteffort/files.h>
#include <besteffort/samples.h>
#include <besteffort/study.h>

#define BE_GLVQ_MAX_PROTOTYPES 1048576

typedef struct be_glvq_model be_glvq_model;

/* What is learnt of the distance |Omega (x - w)|^2 between a scaled sample and a prototype. */
typedef enum be_relevance {
    BE_RELEVANCE_NONE,     /* Nothing: it is Euclidean. */
    BE_RELEVANCE_DIAGONAL, /* A weight for each feature (GRLVQ). */
    BE_RELEVANCE_MATRIX,   /* One matrix (GMLVQ). */
    BE_RELEVANCE_LOCAL     /* A matrix for each class's prototypes. */
} be_relevance;

/* "none", "diagonal", "matrix" or "local"; NULL for any other value. */
BE_API const char *be_relevance_name(be_relevance relevance);

/* Set `size` to sizeof(be_glvq_options), and leave what is not needed at zero. */
typedef struct be_glvq_options {
    size_t size;
    /* For each class; never more than it has samples. 0: a number that grows with the class, and is
     * lower where the labels look noisy. */
    size_t prototypes;
    const size_t *class_prototypes; /* One for each class; where it is 0, `prototypes` holds. */
    const double *class_weights;    /* One for each class. Only their ratios matter. */
    bool balanced;                  /* Weigh each class by the inverse of its size. */
    /* BE_YES gives every feature the same variance. BE_AUTO, unless the features plainly share a
     * scale, shortens long tails and gives them the same spread within classes. */
    be_choice standardize;
    double steepness; /* Of the sigmoid. 0: the default. */

    /* These three have the samples' features and classes. */
    const be_samples *validation; /* NULL: accuracy is measured on training samples. */
    const be_samples *start;      /* Prototypes to start from, at least one for each class. */
    const be_glvq_model *initial; /* A model to go on from, with its scaling and any metric. */

    be_relevance relevance;
    size_t rank; /* The rows of a matrix. 0: as many as there are features, up to 128. */
} be_glvq_options;

/* Trains a model; quality is accuracy in per cent. An interrupted run succeeds with the model as it
 * stands, which be_glvq_model_progress tells. */
BE_API be_status be_glvq_train(const be_samples *samples, const be_glvq_options *glvq_options,
                               const be_options *options, be_glvq_model **model);

/* Set `size` to sizeof(be_cross_validation). */
typedef struct be_cross_validation {
    size_t size;
    double accuracy, low, high; /* In per cent, with a 95% interval. */
} be_cross_validation;

/* Deals each class evenly into folds by the options' seed, and measures on each fold a model that
 * is trained, scaled and filled from the others. The options' checkpoint, log, profile and progress
 * reports do not apply, and an interrupt is a failure. */
BE_API be_status be_glvq_cross_validate(const be_samples *samples,
                                        const be_glvq_options *glvq_options,
                                        const be_options *options, size_t folds,
                                        be_cross_validation *result);

/* Runs a study of GLVQ, or tunes it, as be_study_run does. The knobs are prototypes and steepness,
 * and `glvq_options` gives their defaults. Without validation samples, a fifth are held out. */
BE_API be_status be_glvq_study(be_study *study, const be_samples *samples,
                               const be_glvq_options *glvq_options);

BE_API be_status be_glvq_model_save(const be_glvq_model *model, const char *path);
BE_API be_status be_glvq_model_open(const char *path, be_glvq_model **model);
/* The same with the file's bytes in memory. Release `bytes` with be_free. */
BE_API be_status be_glvq_model_to_bytes(const be_glvq_model *model, void **bytes, size_t *size);
BE_API be_status be_glvq_model_from_bytes(const void *bytes, size_t size, be_glvq_model **model);
BE_API void be_glvq_model_destroy(be_glvq_model *model);

/* The prototypes, in the data's own units, with the names of the features and classes. They stay
 * the model's, and serve as be_samples_recipe.like. NULL for NULL. */
BE_API const be_samples *be_glvq_model_prototypes(const be_glvq_model *model);
/* How the training ended; NULL for a model that was opened from a file, and for NULL. */
BE_API const be_progress *be_glvq_model_progress(const be_glvq_model *model);

/* NONE and 0 for NULL. Without a matrix, the rank is the number of features. */
BE_API be_relevance be_glvq_model_relevance(const be_glvq_model *model);
BE_API size_t be_glvq_model_rank(const be_glvq_model *model);

/* These two fail for a model that has learnt no metric. The class matters only to a local one. */
#define BE_ALL_CLASSES SIZE_MAX
/* Fills in each feature's share of the distances: the diagonal of Omega's square, times the scaled
 * feature's variance. They sum to 1. BE_ALL_CLASSES gives the mean over the classes. */
BE_API be_status be_glvq_model_relevances(const be_glvq_model *model, size_t label,
                                          float *relevances);
/* Fills in Omega, as `rank` rows with a value for each feature. */
BE_API be_status be_glvq_model_matrix(const be_glvq_model *model, size_t label, float *matrix);

/* Fills in, for each sample and class, the squared distance to the class's nearest prototype. It is
 * between scaled features, in the model's metric. */
BE_API be_status be_glvq_distances(const be_glvq_model *model, be_team *team,
                                   const be_samples *samples, float *distances);

/* Fills in a class for each sample, and unless `scores` is NULL a score for each sample and class.
 * With d the squared distance to the class's nearest prototype and e that to any other's, the score
 * is (e - d) / (e + d): from -1 to 1, and positive for the class that wins. A value
 * that is not finite is an error, here and wherever else GLVQ takes samples. */
BE_API be_status be_glvq_predict(const be_glvq_model *model, be_team *team,
                                 const be_samples *samples, uint32_t *labels, float *scores);

#define BE_GLVQ_REJECTED UINT32_MAX

/* Fills in a class for each sample, or BE_GLVQ_REJECTED where its probability is under
 * `reject_below`, and unless `probabilities` is NULL one for each sample and class. Training
 * calibrates them; a model from version 0.1.0 gives rough ones, with a note. */
BE_API be_status be_glvq_predict_probabilities(const be_glvq_model *model, be_team *team,
                                               const be_samples *samples, double reject_below,
                                               uint32_t *labels, float *probabilities);

typedef struct be_confusion_cell {
    uint32_t actual, predicted;
    size_t count;
} be_confusion_cell;

/* Owned by the library; later versions may add fields. */
typedef struct be_evaluation {
    size_t samples, classes;
    const char *const *class_names;
    double accuracy;         /* In per cent. */
    const size_t *confusion; /* A row for each true class, a column for each predicted one. */
    /* The area under each class's ROC curve against the rest, and their mean. NAN where the samples
     * lack the class, or have no other. */
    const double *class_auc;
    double auc;
    const be_confusion_cell *cells; /* Those of the confusion matrix that are not 0, row by row. */
    size_t cell_count;
} be_evaluation;

/* The model must outlive the evaluation. */
BE_API be_status be_glvq_evaluate(const be_glvq_model *model, be_team *team,
                                  const be_samples *samples, be_evaluation **evaluation);
/* The same with `confusion` left NULL, so that the memory does not grow as the classes squared. */
BE_API be_status be_glvq_evaluate_sparse(const be_glvq_model *model, be_team *team,
                                         const be_samples *samples, be_evaluation **evaluation);
BE_API void be_evaluation_destroy(be_evaluation *evaluation);

/* Writes CSV rows of fpr, tpr, threshold and class. `class_name` NULL means the second of two
 * classes, or else all. */
BE_API be_status be_evaluation_write_roc(const be_evaluation *evaluation, const char *class_name,
                                         const char *path);

/* Writes one self-contained page: the confusion matrix, ROC curves, the relevances, the samples and
 * prototypes in two dimensions, and a check of the probabilities. `samples` are those that were
 * evaluated. `data_name`, for the heading, may be NULL. */
BE_API be_status be_evaluation_write_html(const be_evaluation *evaluation,
                                          const be_samples *samples, const char *data_name,
                                          const char *path);

#endif
