import pytest
import torch

import silstm


@pytest.mark.skipif(torch.cuda.is_available(), reason="CUDA is here")
def test_asking_for_cuda_without_it_is_a_clear_error(train, examples):
    with pytest.raises(silstm.UsageError, match="CUDA is not available"):
        train(examples / "labelled.txt", device="cuda")
