import pytest

import calaudit
from calaudit.reading.cases import read_cases


@pytest.fixture
def read():
    return lambda source, **options: read_cases(source, calaudit.AuditPlan(**options))


@pytest.fixture
def refused(read):
    def message(source, **options):
        with pytest.raises(calaudit.InputError) as caught:
            read(source, **options)
        return str(caught.value)

    return message
